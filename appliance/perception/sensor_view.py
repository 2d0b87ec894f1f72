"""The foreground from above, as one small picture, for people to look at."""

import numpy as np

from appliance.model.scene import SensorView
from appliance.perception.detector import Detector
from appliance.site.schema import PlayField

_CELL, _MARGIN = 0.07, 0.6
_MOST_CELLS = 300  # along a side, so that a view fits one message
_STALE_SECONDS = 0.2


def sensor_view(detector: Detector, field: PlayField, t: float) -> SensorView:
    size = np.array(field.size) + 2 * _MARGIN
    cell = max(_CELL, float(size.max()) / _MOST_CELLS)
    columns, rows = np.ceil(size / cell).astype(int).tolist()
    points = detector.foreground(since=t - _STALE_SECONDS)
    column, row = np.floor((points[:2] + _MARGIN) / cell).astype(np.intp)
    inside = (column >= 0) & (column < columns) & (row >= 0) & (row < rows)
    heights = np.zeros(rows * columns, np.uint8)
    levels = (points[2, inside] / SensorView.HEIGHT_STEP).astype(np.uint8)
    np.maximum.at(heights, (row * columns + column)[inside], levels)
    return SensorView(t, cell, (-_MARGIN, -_MARGIN), columns, heights.tobytes())
