"""The test's side of wall_clock.c: a date that jumps, for the processes given its variables."""

import subprocess
from pathlib import Path

import numpy as np


class WallClock:
    def __init__(self, folder):
        source, library = Path(__file__).with_suffix(".c"), folder / "wall_clock.so"
        subprocess.run(["gcc", "-O2", "-shared", "-fPIC", "-o", library, source], check=True)
        self._shift = np.memmap(folder / "shift", np.int64, "w+", shape=1)
        self.variables = {"WALL_CLOCK_DOUBLE": str(folder / "shift"), "LD_PRELOAD": str(library)}

    def shift(self, days):
        self._shift[0] = round(86400 * days)
