"""What is missing from a calibration, or no longer fits it."""

from appliance.faults.table import Fault
from appliance.site.calibration import CalibratedSite
from appliance.site.masks import masked_share

_MOST_MASKED = 0.9


def calibration_faults(
    site: CalibratedSite, screen: tuple[int, int] | None, is_live: bool
) -> list[Fault]:
    faults = []
    if is_live and (steps := site.steps_left()):
        faults.append(Fault("not-calibrated", f"left to do: {', '.join(steps)}"))
    if (masked := masked_share(site.field, site.masks)) > _MOST_MASKED:
        faults.append(Fault("field-masked", f"{100 * masked:.0f} % of it"))
    if screen and site.picture and screen != site.picture.screen:
        sizes = "{} x {}, calibrated at {} x {}".format(*screen, *site.picture.screen)
        faults.append(Fault("screen-changed", sizes))
    return faults
