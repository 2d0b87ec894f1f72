"""Where each sensor, by itself, sees one person's head and legs."""

import math
from collections.abc import Sequence

import numpy as np

from appliance.model.frames import Frame
from appliance.perception.coverage import whole_heads
from appliance.perception.detector import Detector, clear_heads
from appliance.site.camera import Camera
from appliance.site.schema import Mask
from native.arrays import Depth, Floats, Records

SIGHTING = np.dtype([("t", float), ("sensor", int), ("is_head", bool), ("place", float, 3)])

# Views overlap more the lower down they are, so legs bridge a seam that a head cannot.
_LEGS = (0.4, 0.75)
_BODY_REACH, _FEWEST_POINTS, _UNCUT = 0.45, 4, 0.04
# Unpacking frames is most of a recording's cost, and they count most at the edge of a view.
_NEAR_EDGE = 0.55
_REST_WITH_NOBODY, _REST_WITH_LEGS, _REST_MID_VIEW = 0.25, 0.05, 0.09


class PerSensorDetector:
    def __init__(
        self, cameras: Sequence[Camera], backgrounds: Sequence[Depth | None], masks: Sequence[Mask]
    ) -> None:
        self._cameras = cameras
        pairs = zip(cameras, backgrounds, strict=True)
        self._detectors = [Detector([camera], [empty], masks) for camera, empty in pairs]
        self._due = [-math.inf] * len(cameras)
        self._rows: list[tuple[float, int, bool, Floats]] = []
        self.crowded_frames = 0

    def is_due(self, sensor: int, t: float) -> bool:
        return t >= self._due[sensor]

    def see(self, frame: Frame) -> None:
        sensor, t, depth = frame
        camera, detector = self._cameras[sensor], self._detectors[sensor]
        heads = detector.detect(Frame(0, t, depth))
        points = detector.foreground(t).T.astype(float)
        body = points[points[:, 2] > _LEGS[0]]
        heads = clear_heads(heads)
        centres = whole_heads(heads)
        self._due[sensor] = t + _rest(camera, body, centres)
        if len(heads) > 1:
            self.crowded_frames += 1
        else:
            self._rows += [(t, sensor, True, centre) for centre in centres]
            self._rows += [(t, sensor, False, middle) for middle in _legs(camera, body)]

    def sightings(self) -> Records:
        """In order of time."""
        return np.sort(np.array(self._rows, SIGHTING), order="t")


def _rest(camera: Camera, body: Floats, heads: Floats) -> float:
    """Seconds until this sensor's next frame is worth a look."""
    if len(body) < _FEWEST_POINTS:
        return _REST_WITH_NOBODY
    if len(heads):
        return _REST_MID_VIEW if camera.clearance(heads).min() > _NEAR_EDGE else 0.0
    return _REST_WITH_LEGS if body[:, 2].max() < 1.2 else 0.0


def _legs(camera: Camera, body: Floats) -> list[Floats]:
    """Their middle, unless the view's edge cuts them."""
    legs = body[body[:, 2] < _LEGS[1]]
    if len(legs) >= _FEWEST_POINTS:
        legs = legs[np.hypot(*(legs - np.median(legs, axis=0)).T[:2]) < _BODY_REACH]
    if len(legs) < _FEWEST_POINTS or camera.clearance(legs).min() < _UNCUT:
        return []
    return [legs.mean(axis=0)]
