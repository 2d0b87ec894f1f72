"""Names for the kinds of array that are passed around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Complexes = NDArray[np.complex128]  # places on the floor, where a turn is a product
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

Depth = NDArray[np.uint16]
"""Millimetres along the optical axis, row by row. 0 is no reading."""

Records = NDArray[Any]
"""An array of one of this package's record types."""
Record = Any


Picture = NDArray[np.uint8]
"""Rows from the top, in OpenCV's blue, green, red."""
