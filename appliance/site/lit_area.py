"""Where play goes on, since nobody plays where no circle can be drawn."""

from collections.abc import Sequence
from functools import lru_cache

from appliance.model.scene import Area
from appliance.site.schema import PlayField, Projector

_RIM_IN_PICTURE = 0.25  # metres beyond a picture, from where part of a circle still shows
_CELLS = 24  # along each side


def is_lit(projectors: Sequence[Projector], x: float, y: float) -> bool:
    return any(one.lights(x, y, _RIM_IN_PICTURE) for one in projectors)


@lru_cache(16)
def lit_area(field: PlayField, projectors: tuple[Projector, ...]) -> Area:
    """The field's largest rectangle in these pictures, or all of it if they light none."""
    width, depth = (side / _CELLS for side in field.size)
    heights, best = [0] * _CELLS, (0, 0, 0, _CELLS, _CELLS)
    for row in range(_CELLS):
        for column in range(_CELLS):
            x, y = (column + 0.5) * width, (row + 0.5) * depth
            heights[column] = (heights[column] + 1) * is_lit(projectors, x, y)
            rows = heights[column]
            for first in range(column, -1, -1):
                rows, columns = min(rows, heights[first]), column + 1 - first
                if rows * columns > best[0]:
                    best = rows * columns, first, row + 1 - rows, columns, rows
    _, x, y, columns, rows = best
    if columns == rows == _CELLS:
        return field.area
    return Area(x * width, y * depth, columns * width, rows * depth)
