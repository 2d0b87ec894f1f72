"""Noticing that someone has walked to a place and stands there."""

import math
from collections import deque

import numpy as np

from native.arrays import Floats

_STILL_SECONDS, _MEASURED_SECONDS = 1.5, 0.8
_SWAY, _STEP = 0.05, 0.3  # metres
_LONGEST_LAPSE, _SMOOTHING_SECONDS = 0.6, 0.15


class Stillness:
    """Times how long someone stands still, once they have taken a step since being asked."""

    def __init__(self) -> None:
        self._first: Floats | None = None
        self._has_moved = False
        self._recent: deque[tuple[float, Floats]] = deque()

    def see(self, t: float, place: Floats) -> None:
        self._first = place if self._first is None else self._first
        self._has_moved |= math.dist(place, self._first) > _STEP
        if self._recent and t - self._recent[-1][0] > _LONGEST_LAPSE:
            self._recent.clear()
        if self._recent:  # a stereo camera's noise is as large as a sway
            before, last = self._recent[-1]
            place = place + (last - place) * math.exp((before - t) / _SMOOTHING_SECONDS)
        self._recent.append((t, place))
        while not self._has_moved and self._recent:
            self._recent.popleft()
        while self._recent and math.dist(self._recent[0][1], place) > _SWAY:
            self._recent.popleft()

    @property
    def progress(self) -> float:
        return (self._recent[-1][0] - self._recent[0][0]) / _STILL_SECONDS if self._recent else 0.0

    @property
    def place(self) -> Floats:
        since = self._recent[-1][0] - _MEASURED_SECONDS
        return np.asarray(np.mean([place for t, place in self._recent if t >= since], axis=0))
