"""The weights that `python -m appliance.training.fit_breakdowns` fits, on simulated games."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

SHIPPED = Path(__file__).with_name("breakdown_network.npz")


@cache
def load_breakdown_weights() -> dict[str, NDArray[np.float32]]:
    with np.load(SHIPPED) as arrays:
        return dict(arrays)
