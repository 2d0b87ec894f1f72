"""A change in a sensor's tilt or height, from its floor. A turn about the vertical leaves none."""

import math

import numpy as np

from appliance.model.frames import Frame
from appliance.perception.floor import floor_pixels
from appliance.site.camera import Camera
from native.arrays import Depth

_SAMPLE_SECONDS, _COLUMNS, _FEWEST_SAMPLES = 1.0, 32, 60
_TILT, _RISE = math.radians(1.3), 0.2  # mats over half a view lean it by 1 degree
_LOOKS = 5  # in a row, to find a change or to take it back


class TiltMonitor:
    """It compares each pixel with its own stored depth, so the sensor's warp cancels."""

    def __init__(self, camera: Camera, background: Depth | None, stride: int = 1) -> None:
        """It reads only pixels of the detector's `stride`, since a node sends no others."""
        self._stride = stride * max(camera.shape[1] // _COLUMNS // stride, 1)
        self._height = camera.position[2]
        self._model, rays = camera.model, camera.rays(self._stride)
        self._is_floor = np.zeros(rays.shape[:2], bool)
        self._stored = np.zeros(0)
        if background is not None:
            self._is_floor = floor_pixels(camera, background, self._stride)
            self._stored = self._sample(background)
        self._rays = rays[self._is_floor]
        self._newest, self._due = self._stored, -math.inf
        self._doubts = 0
        self.sampled_at = math.inf  # of a sample that waits for its review
        self.finding = ""

    @property
    def is_suspect(self) -> bool:
        return self._doubts > 0

    def see(self, frame: Frame) -> None:
        if frame.t >= self._due:
            self._newest, self._due = self._sample(frame.depth), frame.t + _SAMPLE_SECONDS
            self.sampled_at = min(self.sampled_at, frame.t)

    def review(self) -> None:
        if self.sampled_at == math.inf:
            return
        self.sampled_at = math.inf
        if not (change := self._change()):
            return
        tilt, rise = change
        has_moved = tilt > _TILT or abs(rise) > _RISE
        self._doubts = min(max(self._doubts + (1 if has_moved else -1), 0), _LOOKS)
        if self._doubts == _LOOKS:
            self.finding = f"its floor leans by {math.degrees(tilt):.1f} degrees"
            if tilt <= _TILT:
                self.finding = f"its floor has moved by {100 * abs(rise):.0f} cm"
        elif not self._doubts:
            self.finding = ""

    def _sample(self, depth: Depth) -> np.ndarray:
        return np.asarray(depth[:: self._stride, :: self._stride][self._is_floor] / 1000)

    def _change(self) -> tuple[float, float] | None:
        """Radians and metres; None unless most of the floor is in view, and is one plane."""
        is_read = self._newest > 0
        if is_read.sum() < _FEWEST_SAMPLES:
            return None
        rays, stored = self._rays[is_read], self._stored[is_read]
        change = 1 / self._newest[is_read] - 1 / stored
        tolerance = self._model.noise_margin(stored) / stored**2
        is_floor = np.abs(change - np.median(change)) <= 3 * np.median(
            np.abs(change - np.median(change))
        )
        for _ in range(4):
            chosen = rays[is_floor]
            plane = np.linalg.solve(
                chosen.T @ chosen + 1e-9 * np.eye(3), chosen.T @ change[is_floor]
            )
            misfit = np.abs(rays @ plane - change)
            is_floor = misfit <= np.maximum(tolerance, np.median(misfit))
        if np.mean(misfit < tolerance) < 0.6:
            return None
        plane[2] -= 1 / self._height
        return math.atan2(math.hypot(*plane[:2]), -plane[2]), 1 / math.hypot(*plane) - self._height
