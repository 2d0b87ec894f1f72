"""Finding a few marked places among many, without a branch for each."""

import numpy as np
from numpy.typing import NDArray

from native.compiling import leaf


@leaf
def list_marked(marks: NDArray[np.uint8], places: NDArray[np.uint32]) -> int:
    """Write the places that hold a 1, and return how many. Eight empty ones are passed at once.

    So the marks come in whole eights, and `places` must be longer than they are.
    """
    count, eights = np.uintp(0), marks.view(np.uint64)
    for eight in range(len(eights)):
        if eights[eight]:
            for offset in range(8):
                places[count] = 8 * eight + offset
                count += np.uintp(marks[8 * eight + offset])
    return int(np.intp(count))
