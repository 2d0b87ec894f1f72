"""What is missing from a calibration, or no longer fits it."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from appliance.faults.table import Fault
from appliance.site.calibration import CalibratedSite
from appliance.site.schema import Mask, PlayField

_CELLS = 200

_MOST_MASKED = 0.9


@lru_cache(maxsize=4)  # the engine asks several times a second
def masked_share(field: PlayField, masks: tuple[Mask, ...]) -> float:
    x, y = ((np.arange(_CELLS) + 0.5) * side / _CELLS for side in field.size)
    is_masked = np.zeros((_CELLS, _CELLS), bool)
    for mask in masks:
        is_masked |= mask.covers(x[:, None], y)
    return float(is_masked.mean())


def calibration_faults(
    site: CalibratedSite, screen: Sequence[int] | None, is_live: bool
) -> list[Fault]:
    faults = []
    if is_live and (steps := site.steps_left()):
        faults.append(Fault("not-calibrated", f"left to do: {', '.join(steps)}"))
    if (masked := masked_share(site.field, site.masks)) > _MOST_MASKED:
        faults.append(Fault("field-masked", f"{100 * masked:.0f} % of it"))
    if screen and site.picture and tuple(screen) != site.picture.screen:
        sizes = "{} x {}, calibrated at {} x {}".format(*screen, *site.picture.screen)
        faults.append(Fault("screen-changed", sizes))
    return faults
