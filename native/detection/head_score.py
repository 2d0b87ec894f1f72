"""How much a place in the height map looks like a head on shoulders.

A Difference of Gaussians, sized in metres, is applied to the top slice beneath a summit. So a head
scores the same at any height, and a child beside an adult is not drowned by the taller body.
"""

import math

import numpy as np
from numpy.typing import NDArray

from native.compiling import leaf
from native.detection.heightmap import BORDER, CELL, Cells

_REACH = 2 * BORDER  # cells; a window runs from -8 to 7
_SIDE = 2 * _REACH
WINDOW_CELLS = _SIDE * _SIDE

_SIGMAS = (0.037, 0.05, 0.062)  # of the narrow Gaussian: for a small child, most people, big hair
_WIDENING = 2.4
_SLICE = 150  # mm beneath the top, down to which a cell counts as head
_OVERHEAD = 90  # mm above the top, from which a cell is something else
_SHOULDERS = (100, 560)  # mm beneath the top
_ARMS_END = 200  # mm beneath the top of a ball that they hold
_LEAST_SUPPORT = 0.004  # square metres of shoulder; a ball in the air has none


def _weights(values: NDArray[np.float64]) -> NDArray[np.float32]:
    return np.array(values / values.sum(), np.float32).ravel()


def _gaussian(sigma: float) -> NDArray[np.float32]:
    return _weights(np.exp(-0.5 * (_RADII / sigma) ** 2) * (_RADII < _REACH * CELL))


_OFFSETS = np.arange(-_REACH, _REACH) * CELL
_RADII = np.hypot(_OFFSETS, _OFFSETS[:, None])
_X, _Y = np.tile(_OFFSETS, _SIDE).astype(np.float32), np.repeat(_OFFSETS, _SIDE).astype(np.float32)
_SMALL, _MEDIUM, _LARGE = (_gaussian(sigma) - _gaussian(sigma * _WIDENING) for sigma in _SIGMAS)
_WIDE = _gaussian(_SIGMAS[1] * _WIDENING)
_DISC = _weights(np.clip((0.135 - _RADII) / 0.04, 0, 1))
_CLOSE = (_RADII < 0.16).astype(np.float32).ravel()
_DISC_ROWS = ((_REACH - 4) * _SIDE, (_REACH + 5) * _SIDE)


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
def head_score(window: Cells, top: int) -> float:
    """Rough log odds of a head against other parts of a body, weighted by a logistic fit."""
    hips, neck = np.int16(max(top - _SHOULDERS[1], 0)), np.int16(top - _SHOULDERS[0])
    overhead = np.int16(top + _OVERHEAD)
    small = medium = large = shoulders = overhang = xx = yy = xy = np.float32(0)
    for index in range(WINDOW_CELLS):
        height, x, y = window[index], _X[index], _Y[index]
        share = _in_slice(height, top)
        small += share * _SMALL[index]
        medium += share * _MEDIUM[index]
        large += share * _LARGE[index]
        shoulders += np.float32((hips < height) & (height < neck))
        overhang += np.float32(height > overhead) * _DISC[index]  # a shoulder has its head there
        weight = share * _WIDE[index]
        xx, yy, xy = xx + weight * x * x, yy + weight * y * y, xy + weight * x * y
    stretch = math.sqrt((xx - yy) ** 2 + 4 * xy * xy) / (xx + yy + 1e-9)  # 1 for an arm
    # A small child has a small head, which hides most of their shoulders.
    childlike = min(max((1600 - top) / 500, 0.0), 1.0)
    response = max(float(small) - 0.11 + 0.08 * childlike, float(large) - 0.05 * childlike)
    response = max(response, float(medium))
    support = float(shoulders) * CELL**2
    odds = float(45 * (response - 0.44) - 4.6 * stretch - 18 * overhang)
    odds += 5.6 * min(support / (0.05 - 0.036 * childlike), 1.0)
    return odds if support > _LEAST_SUPPORT else min(odds, 0.0)


@leaf
def is_held(window: Cells, top: int, toward_x: float, toward_y: float) -> bool:
    """Whether it rests on the arms of someone in that direction, and not on its own shoulders.

    Shoulders are well below the top. Arms are just under it: to one side, or as a cradle with no
    body beneath.
    """
    hips, neck = np.int16(max(top - _SHOULDERS[1], 0)), np.int16(top - _SHOULDERS[0])
    cells = close = body = x = y = heights = np.float32(0)
    for index in range(WINDOW_CELLS):
        is_beneath = np.float32((hips < window[index]) & (window[index] < neck))
        cells += is_beneath
        close += is_beneath * _CLOSE[index]
        body += is_beneath * _CLOSE[index] * np.float32(window[index] < top - _ARMS_END)
        x, y = x + is_beneath * _X[index], y + is_beneath * _Y[index]
        heights += is_beneath * np.float32(window[index])
    is_one_sided = (x * toward_x + y * toward_y) / cells > 0.08
    drop = top - heights / cells
    return bool(drop < 190 and (is_one_sided or close / cells < 0.3 or (drop < 170 and body < 2)))
