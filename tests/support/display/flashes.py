"""Flashes in a run of pictures as WCAG 2.3.1 counts them, for every pixel, in exact sRGB."""

import cv2
import numpy as np

from tests.support.display.studio import LINEAR, luminance

CHANGE, BRIGHT, MOST_CHANGES = 0.1, 0.8, 6
PATCH = 0.2  # metres: the ten degrees of WCAG's field, from the eyes of a child 1.25 m tall
AREA_LIMIT = 0.25  # of a patch
MOST_EDGE = 8  # of 255, from one pixel to the next


class Flashes:
    def __init__(self, pixels_a_metre):
        self._patch = (round(PATCH * pixels_a_metre),) * 2
        self._low = None
        self.worst_area = 0.0  # of a patch, with more than three flashes in the last second
        self.red_pixels = 0

    def add(self, picture, now):
        level = luminance(picture).ravel()
        if self._low is None:
            self._low, self._high, self._way = level.copy(), level.copy(), np.zeros_like(level)
            self._times = np.full((len(level), MOST_CHANGES + 1), -np.inf)
            self._seventh_last = np.full_like(level, -np.inf)
        np.minimum(self._low, level, out=self._low)
        np.maximum(self._high, level, out=self._high)
        rose = (self._way <= 0) & (level - self._low >= CHANGE) & (self._low < BRIGHT)
        fell = (self._way >= 0) & (self._high - level >= CHANGE) & (level < BRIGHT)
        changed = np.flatnonzero(rose | fell)
        self._way[changed] = np.where(rose[changed], 1, -1)
        self._low[changed] = self._high[changed] = level[changed]
        self._times[changed] = np.c_[self._times[changed, 1:], np.full(len(changed), now)]
        self._seventh_last[changed] = self._times[changed, 0]
        is_over = (now - self._seventh_last < 1).reshape(picture.shape[:2]).astype(np.float32)
        self.worst_area = max(self.worst_area, float(cv2.blur(is_over, self._patch).max()))

        blue, green, red = cv2.split(cv2.LUT(picture, LINEAR))
        is_red = (red >= 0.8 * (red + green + blue)) & ((red - green - blue) * 320 > 20)
        self.red_pixels += np.count_nonzero(is_red)


def new_edge(wanted, shown):
    """The largest step of sRGB that the guard made between neighbours that were alike."""
    steps = [
        cv2.absdiff(shown[one], shown[other])[(wanted[one] == wanted[other]).all(axis=2)]
        for one, other in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1]))
    ]
    return max(int(side.max(initial=0)) for side in steps)
