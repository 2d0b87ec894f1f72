"""A small network that turns a player's features into the chance of each kind of breakdown."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from native.arrays import Flags

_Matrix = NDArray[np.float32]
Weights = Mapping[str, _Matrix]
"""The arrays of a Network, by name."""

_FLOOR = 0.03  # differences far below this are noise


def features(conduct: _Matrix, is_tagger: Flags) -> _Matrix:
    return np.column_stack([np.log(conduct + _FLOOR), is_tagger])


class Network(NamedTuple):
    """The classifier's weights: a network with one hidden layer."""

    hidden: _Matrix
    hidden_bias: _Matrix
    output: _Matrix
    output_bias: _Matrix

    def chances(self, conduct: _Matrix, is_tagger: Flags) -> _Matrix:
        """A column for each kind in `native.roles.breakdown_rules`."""
        hidden = np.maximum(features(conduct, is_tagger) @ self.hidden + self.hidden_bias, 0)
        scores = hidden @ self.output + self.output_bias
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))
