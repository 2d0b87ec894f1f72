"""What a small network is given, to find the chance of each kind of breakdown."""

from collections.abc import Mapping

import numpy as np

from native.arrays import Flags
from native.roles.network import Matrix

Weights = Mapping[str, Matrix]
"""The arrays of a Network, by name."""

_FLOOR = 0.03  # differences far below this are noise


def features(conduct: Matrix, is_tagger: Flags) -> Matrix:
    return np.column_stack([np.log(conduct + _FLOOR), is_tagger])
