"""Finding a few marked places among many, without a branch for each."""

import numpy as np
from numpy.typing import NDArray

from native.compiling import step


@step
def no_marks(count: int) -> NDArray[np.uint8]:
    return np.zeros((count + 7) // 8 * 8, np.uint8)


@step
def marked(marks: NDArray[np.uint8]) -> NDArray[np.uint32]:
    """The places that hold a 1. Eight empty ones are passed over at once."""
    places, count = np.empty(len(marks) + 1, np.uint32), np.uintp(0)
    eights = marks.view(np.uint64)
    for eight in range(len(eights)):
        if eights[eight]:
            for offset in range(8):
                places[count] = 8 * eight + offset
                count += np.uintp(marks[8 * eight + offset])
    return places[:count]
