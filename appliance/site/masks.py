"""How much of the field its masks hide."""

from functools import lru_cache

import numpy as np

from appliance.site.schema import Mask, PlayField

_CELLS = 200


@lru_cache(maxsize=4)  # the engine asks several times a second
def masked_share(field: PlayField, masks: tuple[Mask, ...]) -> float:
    x, y = ((np.arange(_CELLS) + 0.5) * side / _CELLS for side in field.size)
    is_masked = np.zeros((_CELLS, _CELLS), bool)
    for mask in masks:
        is_masked |= mask.covers(x[:, None], y)
    return float(is_masked.mean())
