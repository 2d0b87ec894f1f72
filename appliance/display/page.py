"""A projector's picture as a page, for words that must be read before the floor is calibrated."""

import math

import numpy as np

from appliance.display.floor.palette import Colour
from appliance.display.gl.projection import Projection

PALE: Colour = (0.92, 0.94, 1.0)
SOFT: Colour = (0.59, 0.7, 0.88)

_HEIGHT = 9.0


class Page:
    """It is 9 high, with its origin in the middle. Words read right by way of a mirror too."""

    def __init__(self, picture: Projection) -> None:
        width, height = picture.viewport[2:]
        mirror = math.copysign(1, np.linalg.det(picture.homography))
        self._half = np.array([mirror * width / height, 1]) * _HEIGHT / 2
        self.projection = picture._replace(homography=np.diag([*1 / self._half, 1.0]))
        self.room = 0.9 * _HEIGHT * width / height  # for a line of words

    def place(self, across: float, up: float) -> complex:
        """Of a point in the picture, which runs from -1 to 1."""
        return complex(*self._half * (across, up))
