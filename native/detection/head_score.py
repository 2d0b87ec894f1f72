"""How much a place in the height map looks like the top of a person.

The heights round it, measured from its top, are summed in rings. So the features are the same
whichever way someone faces. A small network, which `appliance.training.fit_heads` fits on simulated
people and things, turns them into a score.
"""

import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from native.compiling import leaf
from native.detection.heightmap import BORDER, CELL, Cells

WEIGHTS = Path(__file__).with_name("head_score.npz")
FEATURES = 38
CLEAR = 3.0  # the score above which a candidate counts as a head
_CLEAR_ODDS = -0.5  # as a logarithm. A missed head costs more than a false one, which must yet move

_REACH = 2 * BORDER  # cells; a window runs from -8 to 7
_SIDE = 2 * _REACH
WINDOW_CELLS = _SIDE * _SIDE

# In mm from the top: the slice that counts as head, what is something else above it, and shoulders.
_SLICE, _OVERHEAD, _SHOULDERS = 150, 90, (100, 560)
_CROWN, _CHEST = 45, 290  # finer slices

with np.load(WEIGHTS) as _arrays:
    _HIDDEN, _HIDDEN_BIAS, _OUTPUT, _BIAS = (_arrays[f"arr_{number}"] for number in range(4))
UNITS = len(_OUTPUT)


def _weights(values: NDArray[np.float64]) -> NDArray[np.float32]:
    return np.array(values / values.sum(), np.float32).ravel()


_OFFSETS = np.arange(-_REACH, _REACH) * CELL
_RADII = np.hypot(_OFFSETS, _OFFSETS[:, None])
_X, _Y = np.tile(_OFFSETS, _SIDE).astype(np.float32), np.repeat(_OFFSETS, _SIDE).astype(np.float32)
_RING_0, _RING_1, _RING_2, _RING_3 = (
    _weights(np.clip(1 - np.abs(_RADII - radius) / 0.06, 0, 1))
    for radius in (0.02, 0.08, 0.14, 0.2)
)
_ALL = _weights(1.0 * (_RADII < _REACH * CELL))
_DISC = _weights(np.clip((0.135 - _RADII) / 0.04, 0, 1))
_DISC_ROWS = ((_REACH - 4) * _SIDE, (_REACH + 5) * _SIDE)
_ALL_X, _ALL_Y = _ALL * _X, _ALL * _Y
_ALL_PLUS, _ALL_CROSS = _ALL * (_X * _X - _Y * _Y), _ALL * 2 * _X * _Y


@leaf
def cut_window(patch: Cells, rows: int, columns: int, row: int, column: int, window: Cells) -> None:
    """Past a side it reads the next row's empty border; two borders are just wide enough."""
    for y in range(_SIDE):
        source = np.uintp(min(max(row - _REACH + y, 1), rows - 2) * columns + column - _REACH)
        for x in range(_SIDE):
            window[y * _SIDE + x] = patch[source + np.uintp(x)]


@leaf
def _in_slice(height: int, top: int) -> np.float32:
    above = np.float32(height) - np.float32(top)
    share = (above + np.float32(_SLICE)) * np.float32(1.6 / _SLICE)
    share = min(max(share, np.float32(0)), np.float32(1))
    return share if (height > 0) & (above <= np.float32(_OVERHEAD)) else np.float32(0)


@leaf
def centre_of_slice(window: Cells, top: int) -> tuple[float, float]:
    """In metres from the window's middle."""
    total, x, y = np.float32(1e-6), np.float32(0), np.float32(0)
    for index in range(_DISC_ROWS[0], _DISC_ROWS[1]):
        weight = _DISC[index] * _in_slice(window[index], top)
        total += weight
        x += weight * _X[index]
        y += weight * _Y[index]
    return float(x / total), float(y / total)


@leaf
def describe(
    window: Cells, top: int, ray: tuple[float, float, float], out: NDArray[np.float32]
) -> tuple[float, float, float]:
    """The ray is from the sensor to the top, in metres.

    Returns how much wider than a head the top is, from 0 to 1, and the middle of all of it.
    """
    zero, one, summit = np.float32(0), np.float32(1), np.float32(top)
    top_0 = top_1 = top_2 = top_3 = top_plus = top_cross = top_x = top_y = dome = zero
    for index in range(WINDOW_CELLS):
        share = _in_slice(window[index], top)
        top_0, top_1 = top_0 + share * _RING_0[index], top_1 + share * _RING_1[index]
        top_2, top_3 = top_2 + share * _RING_2[index], top_3 + share * _RING_3[index]
        top_x, top_y = top_x + share * _ALL_X[index], top_y + share * _ALL_Y[index]
        top_plus += share * _ALL_PLUS[index]
        top_cross += share * _ALL_CROSS[index]
        dome += share * _RING_1[index] * (summit - np.float32(window[index]))
    hips, neck = np.float32(max(top - _SHOULDERS[1], 0)), np.float32(top - _SHOULDERS[0])
    body_1 = body_2 = body_3 = body_plus = body_cross = body_x = body_y = drop = drop2 = zero
    for index in range(WINDOW_CELLS):
        height = np.float32(window[index])
        share = one if (hips < height) & (height < neck) else zero
        body_1, body_2 = body_1 + share * _RING_1[index], body_2 + share * _RING_2[index]
        body_3 += share * _RING_3[index]
        body_x, body_y = body_x + share * _ALL_X[index], body_y + share * _ALL_Y[index]
        body_plus += share * _ALL_PLUS[index]
        body_cross += share * _ALL_CROSS[index]
        beneath = share * _ALL[index] * (summit - height)
        drop, drop2 = drop + beneath, drop2 + beneath * (summit - height)
    over_near = over_far = low_near = low_far = zero
    for index in range(WINDOW_CELLS):
        height = np.float32(window[index])
        is_over = one if height > summit + np.float32(_OVERHEAD) else zero
        is_low = one if (height > 0) & (height <= hips) else zero
        over_near, over_far = over_near + is_over * _DISC[index], over_far + is_over * _ALL[index]
        low_near, low_far = low_near + is_low * _DISC[index], low_far + is_low * _ALL[index]
    crown_0 = crown_1 = crown_2 = chest_1 = chest_2 = chest_3 = empty_1 = empty_2 = empty_3 = zero
    for index in range(WINDOW_CELLS):
        height = np.float32(window[index])
        crown = one if abs(height - summit) < np.float32(_CROWN) else zero
        chest = one if (summit - np.float32(_CHEST) < height) & (height < neck) else zero
        empty = one if height == 0 else zero
        crown_0, crown_1 = crown_0 + crown * _RING_0[index], crown_1 + crown * _RING_1[index]
        crown_2, chest_1 = crown_2 + crown * _RING_2[index], chest_1 + chest * _RING_1[index]
        chest_2, chest_3 = chest_2 + chest * _RING_2[index], chest_3 + chest * _RING_3[index]
        empty_1, empty_2 = empty_1 + empty * _RING_1[index], empty_2 + empty * _RING_2[index]
        empty_3 += empty * _RING_3[index]
    out[28], out[29], out[30], out[31], out[32] = crown_0, crown_1, crown_2, chest_1, chest_2
    out[33], out[34], out[35], out[36] = chest_3, empty_1, empty_2, empty_3
    out[0], out[1], out[2], out[3] = top_0, top_1, top_2, top_3
    out[4], out[5], out[6] = body_1, body_2, body_3
    out[7], out[8], out[9], out[10] = over_near, over_far, low_near, low_far
    body = 0.13 * body_1 + 0.33 * body_2 + 0.45 * body_3 + 0.01  # about its share of the window
    out[11], out[12], out[13] = dome / (top_1 + 0.01), drop / body, math.sqrt(drop2 / body)
    out[14], out[15] = math.sqrt(top_x**2 + top_y**2), math.sqrt(top_plus**2 + top_cross**2)
    out[16], out[17] = math.sqrt(body_x**2 + body_y**2), math.sqrt(body_plus**2 + body_cross**2)
    out[18] = (top_plus * body_plus + top_cross * body_cross) / (out[17] + 1e-4)
    out[19] = (top_x * body_x + top_y * body_y) / (out[16] + 1e-3)
    across = math.sqrt(ray[0] ** 2 + ray[1] ** 2) + 1e-6
    out[37] = distance = math.sqrt(across**2 + ray[2] ** 2)
    x, y, lean = ray[0] / across, ray[1] / across, across / distance
    out[20], out[21] = lean * (top_x * x + top_y * y), lean * (body_x * x + body_y * y)
    out[22] = lean * (top_plus * (x * x - y * y) + top_cross * 2 * x * y)
    out[23] = lean * (body_plus * (x * x - y * y) + body_cross * 2 * x * y)
    out[24], out[25], out[26], out[27] = lean, top, min(top, 1100), out[16] / body
    area = 0.04 * top_0 + 0.17 * top_1 + 0.33 * top_2 + 0.45 * top_3 + 0.01
    return min(max(4 * float(top_2) - 1, 0.0), 1.0), float(top_x / area), float(top_y / area)


@leaf
def score(features: NDArray[np.float32], units: NDArray[np.float32]) -> float:
    """Log odds, shifted. `units` is room to work in."""
    for unit in range(UNITS):
        units[unit] = _HIDDEN_BIAS[unit]
    for feature in range(FEATURES):
        value = features[feature]
        for unit in range(UNITS):
            units[unit] += value * _HIDDEN[feature, unit]
    odds = _BIAS[0]
    for unit in range(UNITS):
        odds += max(units[unit], np.float32(0)) * _OUTPUT[unit]
    return float(odds - _CLEAR_ODDS + CLEAR)


@leaf
def reaches_down(features: NDArray[np.float32]) -> bool:
    """Whether anything shows beneath the shoulders' height, as nothing does under a balloon."""
    return bool(features[10] > 0.015)


@leaf
def rests_on_arms(features: NDArray[np.float32]) -> bool:
    """Shoulders are well below a top. Arms that hold a ball are just under it."""
    return bool(features[12] < 165)
