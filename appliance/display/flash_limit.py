"""Counts flashes as WCAG 2.3.1 does, and veils the areas where there would be too many."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from appliance.display.floor.palette import WEIGHTS, linear

CELL = 0.024  # the most metres between the samples that are followed

_PATCH = 0.2  # metres: WCAG's ten degrees of view, for a child who looks down
# WCAG counts a change of 0.1, within a second, over 25 % of a patch. The margins cover what lies
# between samples, and pictures that reach the screen unevenly.
_CHANGE, _SECOND, _MOST_SHARE = 0.095, 1.02, 0.18
_LEFT = 0.08  # of luminance, from black to white under the thickest veil
_HOLD_SECONDS, _LIFTING_SECONDS = 0.5, 0.3  # so slow that the veil itself cannot flash
_RAMP = 0.35  # metres from the thickest veil to none, so that no edge shows

_ENCODED = np.arange(256) / 255
_LINEAR = np.array([linear(value) for value in _ENCODED])
_WEIGHTS = np.array([[*WEIGHTS, 0.0]])
_LINEAR_BYTES = np.round(255 * _LINEAR).astype(np.uint8)

Bytes = NDArray[np.uint8]


class Veil(NamedTuple):
    """An even grey, laid over the picture."""

    opacities: Bytes  # at each sample
    grey: float  # in sRGB


class FlashLimit:
    """A sample offends when it rises after three falls within a second.

    Too many offenders are veiled in the grey from which they would rise. That takes away contrast
    rather than light, so it leaves no dark hole, and the even floor around does not change.
    """

    def __init__(self, shape: tuple[int, int], cell: float) -> None:
        """`cell` is the metres between samples."""
        self._shape, self._cell, self._now = shape, cell, -math.inf
        self._patch = (max(int(_PATCH / cell), 1),) * 2
        count = math.prod(shape)
        self._way = np.full(count, -1, np.int16)  # 1 while it rises
        self._extreme = np.zeros(count, np.int16)  # of the present rise or fall
        self._falls = np.full((count, 3), -np.inf)  # their times, oldest first
        self._offends_until = np.full(count, -np.inf)
        self._depths: NDArray[np.floating] | None = None  # 0 to 1, while there is a veil
        self._level, self._held_at = 0, -math.inf  # the veil's luminance, and when it last grew

    def veil(self, colours: Bytes, now: float) -> Veil | None:
        """What must be laid over a picture with these RGBA samples, if anything."""
        lifting = min(now - self._now, now - self._held_at - _HOLD_SECONDS) / _LIFTING_SECONDS
        self._now = now
        if self._depths is not None and lifting > 0:
            self._depths = self._depths - lifting if self._depths.max() > lifting else None
        veil, levels, turns = self._shown(colours)
        if self._hold_back(self._offenders(turns), levels):
            veil, levels, turns = self._shown(colours)
        self._remember(levels, turns)
        return veil

    def _shown(self, colours: Bytes) -> tuple[Veil | None, NDArray[np.int16], NDArray[np.intp]]:
        """The veil, the luminances through it, and the samples that turn to rise or to fall."""
        veil = None
        if self._depths is not None:
            grey, brightest = np.interp(self._level / 255 + np.r_[0, _LEFT], _LINEAR, _ENCODED)
            depths = np.maximum(self._depths, 0, dtype=np.float32)
            opacities = depths**2 * (3 - 2 * depths) * float(1 - (brightest - grey))
            veil = Veil((255 * opacities + 0.5).astype(np.uint8), float(grey))
            even = np.full_like(colours, round(255 * grey))
            colours = np.asarray(cv2.blendLinear(even, colours, opacities, 1 - opacities))
        levels = cv2.transform(cv2.LUT(colours, _LINEAR_BYTES), _WEIGHTS).astype(np.int16).ravel()
        turns = np.flatnonzero((self._extreme - levels) * self._way >= round(255 * _CHANGE))
        return veil, levels, turns

    def _offenders(self, turns: NDArray[np.intp]) -> NDArray[np.intp]:
        is_spent = self._falls[turns, 0] > self._now - _SECOND
        return np.extract(is_spent & (self._way[turns] < 0), turns)

    def _hold_back(self, offenders: NDArray[np.intp], levels: NDArray[np.int16]) -> bool:
        """Only those in a patch that would have too many. Returns whether there were any."""
        if not len(offenders):
            return False
        offending = (self._offends_until > self._now).view(np.uint8)
        offending[offenders] = 1
        shares = cv2.blur(offending.reshape(self._shape) * np.uint8(255), self._patch)
        if shares.max() <= 255 * _MOST_SHARE:
            return False
        is_over = (shares > 255 * _MOST_SHARE).view(np.uint8)
        in_patch = cv2.dilate(is_over, np.ones(np.add(self._patch, 1), np.uint8)).ravel()
        if not len(held := offenders[in_patch[offenders] > 0]):
            return False
        free = np.ones(self._shape, np.uint8)
        free.flat[held] = 0
        cells = cv2.distanceTransform(free, cv2.DIST_L2, 5).astype(np.float32)
        depths = np.clip(1.15 - cells * self._cell / _RAMP, 0, 1)
        level = min(self._extreme[held].min(), np.median(levels[depths.ravel() > 0]))
        if self._depths is not None:
            depths, level = np.maximum(depths, self._depths), min(level, self._level)
        self._depths, self._level, self._held_at = depths, int(level), self._now
        return True

    def _remember(self, levels: NDArray[np.int16], turns: NDArray[np.intp]) -> None:
        offenders, falling = self._offenders(turns), turns[self._way[turns] > 0]
        self._offends_until[offenders] = self._falls[offenders, 0] + _SECOND
        self._falls[falling, :2] = self._falls[falling, 1:]
        self._falls[falling, 2] = self._now
        self._way[turns] *= -1
        self._extreme = np.maximum(self._extreme * self._way, levels * self._way) * self._way
