"""The Kinect v1's 11-bit disparity codes, for a nominal unit."""

import numpy as np
from numpy.typing import NDArray

CODES = 2048
FARTHEST_MM = 10_000  # libfreenect's table runs on past this, and then overflows

# Emitter baseline, reference distance and reference pixel size of one real unit, in the
# library's units, and the usual constant shift.
_BASELINE, _DISTANCE, _PIXEL, _SHIFT = 7.5, 120.0, 0.1042, 200.0

CODE_OF_DEPTH = (4 * (_BASELINE / _PIXEL + _SHIFT + 0.375), 0.04 * _DISTANCE * _BASELINE / _PIXEL)
"""(a, b) such that a depth of z metres reads as the code a - b / z."""


def nominal_millimetres() -> NDArray[np.uint16]:
    """Millimetres for each code, 0 where there is no reading."""
    at_infinity, scale = CODE_OF_DEPTH
    depth = 1000 * scale / (at_infinity - np.arange(CODES))
    return np.where((depth > 0) & (depth < FARTHEST_MM), depth, 0).astype(np.uint16)
