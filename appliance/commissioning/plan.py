"""How many sensors and projectors a field needs, and where."""

import math
from collections.abc import Sequence
from itertools import product
from string import ascii_uppercase

import numpy as np

from appliance.model.errors import UserError
from appliance.model.sensors import KINECT_V1, SensorModel
from appliance.perception.coverage import ADULT_HEIGHT
from appliance.site.camera import Camera
from appliance.site.schema import MAX_SENSORS, PICTURE_CORNERS, PlayField, Projector, Sensor

SEAM_OVERLAP = 0.4  # metres, at an adult's head
MOST_PROJECTORS = 16

_SPARE = 0.02  # for positions being rounded
_PICTURE_OVERLAP = 0.1


def propose_sensors(
    field: PlayField, ceiling: float, model: SensorModel = KINECT_V1
) -> tuple[Sensor, ...]:
    """The smallest grid that looks straight down and sees every head on the field."""
    height = min(ceiling, model.highest_mount)
    grids = []
    for yaw in (0.0, 90.0):
        trial = Sensor(name="trial", position=(0.0, 0.0, height), rotation=(0.0, 0.0, yaw))
        view = Camera.of(trial).footprint(ADULT_HEIGHT)
        axes = zip(field.size, np.ptp(view, axis=0), view.mean(axis=0), strict=True)
        lines = [_tiled(side, span - _SPARE, SEAM_OVERLAP) - middle for side, span, middle in axes]
        grids.append((len(lines[0]) * len(lines[1]), yaw, lines))
    count, yaw, (xs, ys) = min(grids, key=lambda grid: grid[0])
    if not 0 < count <= MAX_SENSORS:
        raise UserError(
            f"from {height:g} m, a field of {field.size[0]:g} x {field.size[1]:g} m needs more "
            f"than {MAX_SENSORS} sensors. Choose a smaller field or a higher room."
        )
    return tuple(
        Sensor(
            name=_name(column, row, len(xs), len(ys)),
            position=(round(float(xs[column]), 2), round(float(ys[row]), 2), height),
            rotation=(0.0, 0.0, yaw),
        )
        for row, column in product(range(len(ys)), range(len(xs)))
    )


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


def _name(column: int, row: int, columns: int, rows: int) -> str:
    """A sensor's name from its place in the grid, with x to the east and y to the north."""
    if max(columns, rows) > 3:
        return f"{ascii_uppercase[row % 26] * (row // 26 + 1)}{column + 1}"
    words = [
        _third(row, rows, ("south", "middle", "north")),
        _third(column, columns, ("west", "middle", "east")),
    ]
    return "-".join(dict.fromkeys(filter(None, words))) or "middle"


def _third(index: int, count: int, words: Sequence[str]) -> str:
    return words[2 * index // (count - 1)] if count > 1 else ""
