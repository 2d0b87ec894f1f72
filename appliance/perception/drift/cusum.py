"""Which sensor's movement explains the jumps at seams: a cumulative sum for each way to move."""

from collections.abc import Sequence

import numpy as np

from appliance.perception.drift.crossings import Crossing
from appliance.site.camera import Camera

_YAWS = np.radians([2, -2, 5, -5, 12, -12])
_SLIDES = 0.12 * np.exp(2j * np.pi * np.arange(8) / 8)  # as 2 degrees of tilt would give
_TOLERATED = 0.25  # of each movement, which a sound calibration may have
_TAILS = 5  # degrees of freedom; paths are sometimes mismatched
_CONVICTING, _CLEAR_LEAD, _MOST = 20.0, 5.0, 40.0  # log likelihood ratios
_STEREO_DOUBT = 12.0


class DriftCusum:
    def __init__(self, cameras: Sequence[Camera]) -> None:
        self._feet = [complex(*camera.position[:2]) for camera in cameras]
        self._evidence = np.zeros((len(cameras), len(_YAWS) + len(_SLIDES)))
        # Stereo cameras agree less well, so of two that could have moved, both are named.
        self._doubt = _STEREO_DOUBT * any(camera.model.baseline for camera in cameras)
        self._excused: set[int] = set()
        self.culprits: set[int] = set()

    def excuse(self, sensors: set[int]) -> None:
        """These are known to have moved, so their seams say nothing about their neighbours."""
        self._excused = sensors

    def weigh(self, crossing: Crossing) -> None:
        if self._excused & set(crossing.sensors):
            return
        for sensor, other, sign in ((*crossing.sensors, -1), (*crossing.sensors[::-1], 1)):
            if other not in self.culprits:
                turned = 1j * _YAWS * (crossing.place - self._feet[sensor])
                jumps = sign * np.append(turned, _SLIDES)
                still = np.maximum(
                    _likelihood(crossing, 0 * jumps), _likelihood(crossing, _TOLERATED * jumps)
                )
                evidence = self._evidence[sensor] + _likelihood(crossing, jumps) - still
                self._evidence[sensor] = evidence.clip(0, _MOST)
        self._judge()

    def _judge(self) -> None:
        evidence = self._evidence.max(axis=1)
        self.culprits = {sensor for sensor in self.culprits if evidence[sensor] > _CLEAR_LEAD}
        evidence[list(self.culprits)] = 0
        second, first = np.sort(evidence)[-2:]
        if first == _MOST or (first > _CONVICTING and first - second + self._doubt > _CLEAR_LEAD):
            self.culprits.add(int(evidence.argmax()))
            self.culprits.update(np.flatnonzero(evidence > first - self._doubt).tolist())
            self._evidence[[one not in self.culprits for one in range(len(evidence))]] = 0


def _likelihood(crossing: Crossing, jumps: np.ndarray) -> np.ndarray:
    misses = np.abs(crossing.jump - jumps) / crossing.sigma
    return np.asarray(-(_TAILS + 2) / 2 * np.log1p(misses**2 / _TAILS))
