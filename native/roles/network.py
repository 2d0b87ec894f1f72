"""A network with one hidden layer, and those that `appliance.training.fit_roles` fitted."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]

SHIPPED = {name: Path(__file__).with_name(f"{name}.npz") for name in ("evidence", "count")}


class Network(NamedTuple):
    hidden: Matrix
    hidden_bias: Matrix
    output: Matrix
    output_bias: Matrix

    def units(self, rows: NDArray[Any]) -> Matrix:
        return np.asarray(np.maximum(rows @ self.hidden + self.hidden_bias, 0))

    def scores(self, rows: NDArray[Any]) -> Matrix:
        return self.units(rows) @ self.output + self.output_bias

    def chances(self, rows: NDArray[Any]) -> Matrix:
        scores = self.scores(rows)
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))


@cache
def shipped(name: str) -> Network:
    with np.load(SHIPPED[name]) as arrays:
        return Network(**arrays)
