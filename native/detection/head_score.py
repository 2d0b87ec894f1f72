"""The network that says whether a head is near a patch's middle, and just where.

`appliance.training.fit_heads` fits it on simulated people and things. Its first layer has a row of
weights for each level of each sample. Empty samples, which are most, add nothing and are skipped.

Those people are 0.7 to 2.0 m tall, in hats, costumes and wheelchairs, under every model of sensor,
tilted by up to 70 degrees. A head counts even if two thirds of it are hidden or out of view, so no
view needs its neighbour's. Its place is its centre.
"""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from native.compiling import leaf, step
from native.detection.patch import EMPTY, NEAR, SAMPLES, Patch, Place, in_room

WEIGHTS = Path(__file__).with_name("head_score.npz")
CLEAR, SURE, OBVIOUS = 3.0, 4.5, 6.0  # above the first score, a candidate counts as a head
_CLEAR_ODDS, _NEAR_ODDS = 0.0, -1.5  # as logarithms
# The log odds of a head in the middle; the step to a head's centre, across, up and along; the log
# of its likely error; and the log odds of a head within about 0.2 m.
OUTPUTS = 6
STEP = 0.1  # metres, the unit of steps and errors

with np.load(WEIGHTS) as _arrays:
    _LEVELS, _SETTING, _BIAS_1, _HIDDEN, _BIAS_2, _OUTPUT, _BIAS_3 = _arrays.values()
_FIRST, _SECOND = _HIDDEN.shape

# Rows for the levels in between are worked out beforehand, and kept as bytes, which is four times
# as fast. numba caches no table over 1 MB. Both end in a row of zeros.
_FINE = 4
_KEPT = np.append(np.arange(NEAR), np.arange(NEAR * _FINE, EMPTY * _FINE) / _FINE)
_SHARES = 1 - np.abs(_KEPT[:, None] - np.arange(EMPTY + 1)).clip(0, 1)
_SCALES = (np.abs(_LEVELS).max(axis=(0, 1)) / 127 + 1e-9).astype(np.float32)
_ROWS = np.rint(_SHARES @ _LEVELS / _SCALES).astype(np.int8).reshape(-1, _FIRST)
_ROWS = np.vstack([_ROWS, 0 * _ROWS[0]])
_HIDDEN = np.vstack([_HIDDEN, 0 * _HIDDEN[0]])


class Units(NamedTuple):
    """Memory to work in."""

    chosen: NDArray[np.uint32]
    sums: NDArray[np.int16]
    first: NDArray[np.float32]
    second: NDArray[np.float32]


@step
def new_units() -> Units:
    return Units(
        np.empty(max(SAMPLES, _FIRST) + 4, np.uint32),
        np.empty(_FIRST, np.int16),
        np.zeros(_FIRST + 1, np.float32),
        np.empty(_SECOND, np.float32),
    )


@leaf
def _first_layer(patch: Patch, units: Units) -> None:
    (chosen, sums, first, _), levels, count = units, patch.levels, np.uintp(0)
    for at in range(SAMPLES):
        level = levels[at]
        row = np.int32(
            max(level, (level - np.float32(NEAR)) * np.float32(_FINE) + np.float32(NEAR + 0.5))
        )
        chosen[count] = at * len(_KEPT) + row
        count += np.uintp(row < len(_KEPT))
    for spare in range(4):
        chosen[np.intp(count) + spare] = len(_ROWS) - 1
    for unit in range(_FIRST):
        sums[unit] = 0
    for at in range(0, np.intp(count), 4):
        a, b, c, d = chosen[at], chosen[at + 1], chosen[at + 2], chosen[at + 3]
        for unit in range(_FIRST):
            sums[unit] += _ROWS[a, unit] + _ROWS[b, unit] + _ROWS[c, unit] + _ROWS[d, unit]
    lean, height, distance, detail = (
        patch.setting[0],
        patch.setting[1],
        patch.setting[2],
        patch.setting[3],
    )
    for unit in range(_FIRST):
        total = _BIAS_1[unit] + _SCALES[unit] * np.float32(sums[unit]) + lean * _SETTING[0, unit]
        first[unit] = (
            total
            + height * _SETTING[1, unit]
            + distance * _SETTING[2, unit]
            + detail * _SETTING[3, unit]
        )


@leaf
def _second_layer(units: Units) -> None:
    (chosen, _, first, second), count = units, np.uintp(0)
    for unit in range(_FIRST):
        chosen[count] = unit
        count += np.uintp(first[unit] > 0)
    chosen[count] = _FIRST
    for unit in range(_SECOND):
        second[unit] = _BIAS_2[unit]
    for at in range(0, np.intp(count), 2):
        a, b = chosen[at], chosen[at + 1]
        of_a, of_b = first[a], first[b]
        for unit in range(_SECOND):
            second[unit] += of_a * _HIDDEN[a, unit] + of_b * _HIDDEN[b, unit]


@leaf
def _output(units: Units, number: int) -> float:
    total = _BIAS_3[number]
    for unit in range(_SECOND):
        total += max(units.second[unit], np.float32(0)) * _OUTPUT[number, unit]
    return float(total)


@leaf
def judge(patch: Patch, units: Units) -> tuple[float, bool, Place, float]:
    """The score, whether a head may be near, the step to its centre and its likely error."""
    _first_layer(patch, units)
    _second_layer(units)
    move = in_room(
        patch, STEP * _output(units, 1), STEP * _output(units, 2), STEP * _output(units, 3)
    )
    score, is_near = _output(units, 0) - _CLEAR_ODDS + CLEAR, _output(units, 5) > _NEAR_ODDS
    return score, is_near, move, STEP * math.exp(_output(units, 4))
