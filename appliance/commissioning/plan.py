"""How many sensors and projectors a field needs, and where."""

import math
from itertools import product

import numpy as np

from appliance.model.errors import UserError
from appliance.site.schema import PICTURE_CORNERS, PlayField, Projector

MOST_PROJECTORS = 16

_PICTURE_OVERLAP = 0.1


def propose_projectors(
    field: PlayField, height: float, throw_ratio: float, resolution: tuple[int, int]
) -> tuple[Projector, ...]:
    """The fewest projectors that light the field from straight above, on one wide screen."""
    long, short = height / throw_ratio, height / throw_ratio * resolution[1] / resolution[0]
    grids = []
    for spans in ((long, short), (short, long)):
        axes = zip(field.size, spans, strict=True)
        grids.append((spans, [_tiled(side, span, _PICTURE_OVERLAP) for side, span in axes]))
    spans, (xs, ys) = min(grids, key=lambda grid: len(grid[1][0]) * len(grid[1][1]))
    if not 0 < len(xs) * len(ys) <= min(MOST_PROJECTORS, 32768 // resolution[0]):
        raise UserError(
            f"each picture is only {long:.1f} x {short:.1f} m, so the field needs more projectors "
            "than one computer can drive. Choose a smaller throw ratio."
        )
    corners = np.array(PICTURE_CORNERS) * spans / 2
    corners = corners if spans[0] == long else np.roll(corners, 1, axis=0)
    return tuple(
        Projector(
            corners=(corners + np.array([x, y])).round(2).tolist(),
            viewport=(number * resolution[0], 0, *resolution) if len(xs) * len(ys) > 1 else None,
        )
        for number, (y, x) in enumerate(product(ys, xs))
    )


def _tiled(side: float, span: float, overlap: float) -> np.ndarray:
    """The middles of the fewest tiles that cover a side. None, if they are too small to."""
    if span <= overlap:
        return np.zeros(0)
    count = max(math.ceil((side - overlap) / (span - overlap)), 1)
    # What is to spare goes to the seams and the two ends alike, until the seams have twice theirs.
    spare = min((count * span - (count - 1) * overlap - side) / (count + 1), overlap)
    return side / 2 + (np.arange(count) - (count - 1) / 2) * (span - overlap - spare)
