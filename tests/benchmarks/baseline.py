"""The tag paper's per-image detector in OpenCV, at quarter size, feeding norfair."""

from dataclasses import dataclass

import cv2
import norfair
import numpy as np

SHRINK = 4


@dataclass(frozen=True)
class Settings:
    """Found by `python -m tests.benchmarks.tune_baseline`."""

    lowest: float = 0.55  # metres above the floor
    narrow: float = 4.0  # the Gaussians' sigmas, in shrunk pixels
    wide: float = 10.0
    threshold: float = 0.25
    peak_window: int = 9
    close_holes: bool = True
    merge: float = 0.35  # metres; the paper has 0.5
    gate: float = 0.6
    patience: int = 15  # frames
    delay: int = 7
    process_noise: float = 0.03  # against a measurement noise of 1


class Baseline:
    def __init__(self, cameras, settings=None):
        self.settings = settings = settings or Settings()
        self._cameras = cameras
        self._rays = [camera.rays(SHRINK) for camera in cameras]
        self._descents = [(-rays[..., 2] / 1000).astype(np.float32) for rays in self._rays]
        self._window = np.ones((settings.peak_window,) * 2, np.uint8)
        self._square = np.ones((3, 3), np.uint8)
        self._tracker = norfair.Tracker(
            "euclidean",
            settings.gate,
            hit_counter_max=settings.patience,
            initialization_delay=settings.delay,
            filter_factory=norfair.OptimizedKalmanFilterFactory(R=1, Q=settings.process_noise),
            past_detections_length=0,
        )

    def update(self, frames):
        """One frame from every sensor, to (id, x, y) for each player."""
        heads = [self._heads(sensor, depth) for sensor, _, depth in frames]
        detections = [norfair.Detection(place[None]) for place in self._merged(heads)]
        return [(track.id, *track.estimate[0]) for track in self._tracker.update(detections)]

    def _heads(self, sensor, depth):
        settings, position = self.settings, self._cameras[sensor].position
        small = cv2.resize(
            depth, None, fx=1 / SHRINK, fy=1 / SHRINK, interpolation=cv2.INTER_NEAREST
        )
        height = np.float32(position[2]) - small * self._descents[sensor]
        height[small == 0] = 0
        height = cv2.threshold(height, settings.lowest, 0, cv2.THRESH_TOZERO)[1]
        if settings.close_holes:
            height = cv2.morphologyEx(height, cv2.MORPH_CLOSE, self._square)
        narrow = _blur(height, settings.narrow)
        # The wide Gaussian goes on from the narrow one, which is smooth enough to halve first.
        rest = (settings.wide**2 - settings.narrow**2) ** 0.5
        half = cv2.resize(narrow, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        response = cv2.subtract(narrow, cv2.resize(_blur(half, rest / 2), narrow.shape[::-1]))
        floor = cv2.max(cv2.dilate(response, self._window), settings.threshold)
        peaks = np.flatnonzero((response >= floor) & (height > 0))
        rays = self._rays[sensor].reshape(-1, 3)[peaks]
        return (
            position[:2] + rays[:, :2] * ((height.flat[peaks] - position[2]) / rays[:, 2])[:, None]
        )

    def _merged(self, heads):
        places = np.vstack(heads)
        sensors = np.repeat(np.arange(len(heads)), [len(found) for found in heads])
        offsets = places[:, None] - places
        same = np.hypot(offsets[..., 0], offsets[..., 1]) < self.settings.merge
        same &= sensors[:, None] != sensors
        np.fill_diagonal(same, True)
        first = ~np.tril(same, -1).any(axis=1)
        return same[first] @ places / same[first].sum(axis=1, keepdims=True)


def _blur(image, sigma):
    side = 2 * round(2.5 * sigma) + 1
    return cv2.GaussianBlur(image, (side, side), sigma)
