"""The Kinect v1's 11-bit disparity codes, and the millimetres that they stand for."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

CODES = 2048
FARTHEST_MM = 10_000  # libfreenect's table runs on past this, and then overflows

DepthTable = NDArray[np.uint16]
"""Millimetres for each code, 0 where there is no reading."""


class Optics(NamedTuple):
    """A unit's factory calibration, in libfreenect's units."""

    baseline: float
    reference_distance: float
    pixel_size: float
    shift: float

    def code_of_depth(self) -> tuple[float, float]:
        """(a, b) such that a depth of z metres reads as the code a - b / z."""
        pixels = self.baseline / self.pixel_size
        return 4 * (pixels + self.shift + 0.375), 0.04 * self.reference_distance * pixels

    def millimetres(self) -> DepthTable:
        at_infinity, scale = self.code_of_depth()
        return clamped(1000 * scale / np.maximum(at_infinity - np.arange(CODES), 1e-9))


_NOMINAL = Optics(7.5, 120.0, 0.1042, 200.0)  # one real unit, with the usual shift

CODE_OF_DEPTH = _NOMINAL.code_of_depth()


def nominal_millimetres() -> DepthTable:
    return _NOMINAL.millimetres()


def clamped(millimetres: NDArray[np.float64] | DepthTable) -> DepthTable:
    """No reading from the first entry that is too far, whatever follows it."""
    is_beyond = np.logical_or.accumulate(millimetres >= FARTHEST_MM)
    is_beyond[-1] = True  # the camera's own code for no reading
    return np.where(is_beyond, 0, millimetres).astype(np.uint16)
