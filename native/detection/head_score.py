"""The network that says whether a head is near a patch's middle, and just where.

`appliance.training.fit_heads` fits it on simulated people and things. Its first layer has a row of
weights for each level of each sample. Empty samples, which are most, add nothing and are skipped.
"""

import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from native.compiling import leaf
from native.detection.patch import EMPTY, SAMPLES, SETTINGS, Patch, Place, in_room

WEIGHTS = Path(__file__).with_name("head_score.npz")
CLEAR, SURE = 3.0, 4.5  # above the first score, a candidate counts as a head
_CLEAR_ODDS = 1.0  # as a logarithm
OUTPUTS = 5  # log odds; the step to the head's centre, across, up and along; its log error
STEP = 0.1  # metres, the unit of the last four

with np.load(WEIGHTS) as _arrays:
    _LEVELS, _SETTING, _BIAS_1, _HIDDEN, _BIAS_2, _OUTPUT, _BIAS_3 = _arrays.values()
_FIRST, _SECOND = _HIDDEN.shape
UNITS = _FIRST + _SECOND


@leaf
def judge(patch: Patch, units: NDArray[np.float32]) -> tuple[float, Place, float]:
    """The score, the step to the head's centre and its likely error. `units` is room to work in."""
    zero, levels, shown, count = np.float32(0), patch.levels, patch.places[0], 0
    for at in range(SAMPLES):
        shown[count] = at
        count += levels[at] < EMPTY
    for unit in range(_FIRST):
        total = _BIAS_1[unit]
        for one in range(SETTINGS):
            total += patch.setting[one] * _SETTING[one, unit]
        units[unit] = total
    for index in range(count):
        at = np.uintp(shown[index])
        row = np.uintp(levels[at])
        upper = levels[at] - np.float32(row)
        lower, next_row = np.float32(1) - upper, row + np.uintp(1)
        for unit in range(_FIRST):
            units[unit] += lower * _LEVELS[at, row, unit] + upper * _LEVELS[at, next_row, unit]
    count = 0
    for unit in range(_FIRST):
        shown[count] = unit
        count += units[unit] > zero
    for unit in range(_SECOND):
        units[_FIRST + unit] = _BIAS_2[unit]
    for index in range(count):
        at = np.uintp(shown[index])
        value = units[at]
        for unit in range(_SECOND):
            units[_FIRST + unit] += value * _HIDDEN[at, unit]
    for output in range(OUTPUTS):
        total = _BIAS_3[output]
        for unit in range(_SECOND):
            total += max(units[_FIRST + unit], zero) * _OUTPUT[output, unit]
        units[output] = total
    step = in_room(patch, STEP * units[1], STEP * units[2], STEP * units[3])
    return units[0] - _CLEAR_ODDS + CLEAR, step, STEP * math.exp(units[4])
