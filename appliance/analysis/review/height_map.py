"""A recording from above at any moment, with nothing taken out, so that missed people show."""

import cv2
import numpy as np

from appliance.model.errors import UserError
from appliance.site.camera import Camera
from appliance.storage.recordings.reader import Recording
from native.arrays import Floats

_CELL, _MOST_CELLS, _STRIDE = 0.04, 400, 2
_LOWEST, _HIGHEST = 0.25, 2.2  # metres


class HeightMap:
    def __init__(self, recording: Recording, times: Floats) -> None:
        if times.max() < recording.start or times.min() > recording.end:
            raise UserError(
                f"The tracks run from {times.min():g} to {times.max():g} s, and {recording.folder} "
                f"from {recording.start:g} to {recording.end:g} s. Give the recording that "
                "`tagfloor track` made them from."
            )
        self._recording = recording
        self._cameras = list(map(Camera.of, recording.site.sensors, recording.shapes))
        self._rays = [one.rays(_STRIDE).astype(np.float32) / 1000 for one in self._cameras]

    def png(self, t: float, low: Floats, high: Floats) -> bytes:
        """The box from `low` to `high`, with y upward. What is higher is lighter."""
        size = np.ceil((high - low) / max(_CELL, (high - low).max() / _MOST_CELLS)).astype(int)
        levels = np.zeros(size[::-1], np.uint8)
        for sensor, _, depth in self._recording.frames_at(t):
            depths = depth[::_STRIDE, ::_STRIDE]
            points = self._rays[sensor] * depths[..., None] + self._cameras[sensor].position
            points = points[(depths > 0) & (points[..., 2] > _LOWEST) & (points[..., 2] < _HIGHEST)]
            cells = np.floor((points[:, :2] - low) / (high - low) * size).astype(int)
            inside = ((cells >= 0) & (cells < size)).all(axis=1)
            shades = (255 * points[inside, 2] / _HIGHEST).astype(np.uint8)
            np.maximum.at(levels, tuple(cells[inside].T[::-1]), shades)
        return cv2.imencode(".png", levels[::-1])[1].tobytes()
