"""Dark hair and interference leave holes in bodies. These steps guess what was there."""

import numpy as np
from numpy.typing import NDArray

from native.arrays import Depth, Flags, Record
from native.compiling import leaf, step
from native.detection.foreground import SEGMENT, is_foreground
from native.detection.marks import list_marked

_HEAD_WIDTHS = (0.1, 0.3)  # metres; the dot projector's shadows are narrower
_FEWEST_ACROSS, _MOST_ACROSS = 3, 48  # samples
_SPOKES, _FEWEST_ON_BODY = 16, 3
_RIM_DEPTH = 300  # mm; what is farther than this behind the nearest part of a rim is not its body
_LIFT = 170  # mm above the rim, which may be the sides of the head or the shoulders
_MOST_TRIED = 64
_NOTHING = 2**20
_ROUND = np.exp(2j * np.pi * np.arange(_SPOKES) / _SPOKES)


@leaf
def _is_hole(depth: Depth, readable: Flags, stride: int, row: int, column: int) -> bool:
    if row < 0 or column < 0 or row >= readable.shape[0] or column >= readable.shape[1]:
        return False
    y, x = np.uintp(row), np.uintp(column)
    return bool(readable[y, x] and depth[y * np.uintp(stride), x * np.uintp(stride)] == 0)


@leaf
def _body_at(depth: Depth, limits: Depth, stride: int, row: int, column: int) -> int:
    y = np.uintp(min(max(row, 0), limits.shape[0] - 1))
    x = np.uintp(min(max(column, 0), limits.shape[1] - 1))
    sample = depth[y * np.uintp(stride), min(x * np.uintp(stride), np.uintp(depth.shape[1] - 1))]
    return int(sample) if is_foreground(sample, limits[y, x]) else _NOTHING


@leaf
def _run(
    depth: Depth, readable: Flags, stride: int, row: int, column: int, down: int
) -> tuple[int, int]:
    """The middle and the length of the run of holes through a sample, along a row or down."""
    before = after = 1
    while before < _MOST_ACROSS and _is_hole(
        depth, readable, stride, row - before * down, column - before * (1 - down)
    ):
        before += 1
    while after < _MOST_ACROSS and _is_hole(
        depth, readable, stride, row + after * down, column + after * (1 - down)
    ):
        after += 1
    return (row if down else column) + (after - before) // 2, before + after - 1


@step
def _rim_depth(
    depth: Depth, limits: Depth, stride: int, row: int, column: int, radius: float
) -> int:
    """The depth of the body round a hole, or 0 if there is too little of one."""
    rim = np.empty(_SPOKES, np.int64)
    for spoke in range(_SPOKES):
        y, x = round(radius * _ROUND[spoke].imag), round(radius * _ROUND[spoke].real)
        rim[spoke] = _body_at(depth, limits, stride, row + y, column + x)
    nearest, on_body = rim.min(), 0
    for spoke in range(_SPOKES):
        on_body += rim[spoke] < min(nearest + _RIM_DEPTH, _NOTHING)
    return int(nearest) if on_body >= _FEWEST_ON_BODY else 0


@leaf
def _add(found: Depth, count: int, row: int, column: int, millimetres: int) -> int:
    if count == found.shape[1]:
        return count
    at = np.uintp(count)
    found[0, at], found[1, at], found[2, at] = row, column, millimetres
    return count + 1


@step
def find_holes(samples: Depth, readable: Flags, busy: NDArray[np.int32]) -> NDArray[np.int32]:
    """Row and column of each sample in a hole three or more wide, where the empty room reads."""
    marks, places = np.zeros(len(samples), np.uint8), np.empty(len(samples) + 1, np.uint32)
    for index in range(2, len(samples) - 2):
        before, after = samples[index - 1], samples[index + 1]
        narrowest = min(samples[index - 2] | before, before | after, after | samples[index + 2])
        marks[index] = (samples[index] | narrowest) == 0
    places = places[: list_marked(marks, places)]
    holes, count = np.empty((len(places) + 1, 2), np.int32), 0
    for place in places:
        segment, offset = divmod(place, np.uint32(SEGMENT))
        holes[count, 0], holes[count, 1] = busy[segment, 0], busy[segment, 1] + offset
        count += readable[holes[count, 0], holes[count, 1]]
    return holes[:count]


@leaf
def mend_holes(
    view: Record, depth: Depth, limits: Depth, holes: NDArray[np.int32], found: Depth, count: int
) -> int:
    """Give each hole the depth of the nearest body beside it. Returns the new count of `found`."""
    for index in range(len(holes)):
        row, column, nearest = holes[index, 0], holes[index, 1], _NOTHING
        for y, x in ((-1, 0), (1, 0), (0, -1), (0, 1)):
            nearest = min(nearest, _body_at(depth, limits, view.stride, row + y, column + x))
        if nearest < _NOTHING:
            count = _add(found, count, row, column, nearest)
    return count


@step
def fill_hair(
    view: Record,
    depth: Depth,
    limits: Depth,
    readable: Flags,
    holes: NDArray[np.int32],
    found: Depth,
    count: int,
) -> int:
    """Put a head in each head-sized hole that rests on a body. Returns the new count of `found`."""
    stride = int(view.stride)
    tried, tries = np.empty((_MOST_TRIED, 3)), 0
    for index in range(len(holes) - _FEWEST_ACROSS + 1):
        row, start = holes[index, 0], holes[index, 1]
        if holes[index + _FEWEST_ACROSS - 1, 1] != start + _FEWEST_ACROSS - 1:
            continue
        below = np.uintp(min(row + _FEWEST_ACROSS - 1, len(limits) - 1) * stride)
        if depth[below, np.uintp(start * stride)] | depth[below, np.uintp((start + 2) * stride)]:
            continue  # most holes are too shallow, and this is the quick way to tell
        is_new = True
        for old in range(tries):
            is_new &= max(abs(tried[old, 0] - row), abs(tried[old, 1] - start)) > tried[old, 2]
        if not is_new or tries == _MOST_TRIED:
            continue
        column, _ = _run(depth, readable, stride, row, start, 0)
        row, length = _run(depth, readable, stride, row, column, 1)
        if length < _FEWEST_ACROSS:
            continue
        column, width = _run(depth, readable, stride, row, column, 0)
        radius, is_round = (length + width) / 4, True
        for y, x in ((-1, -1), (-1, 1), (1, -1), (1, 1)):
            corner = int(0.5 * radius + 0.3)
            is_round &= _is_hole(depth, readable, stride, row + y * corner, column + x * corner)
        if not is_round:
            continue
        tried[tries, 0], tried[tries, 1], tried[tries, 2] = row, column, radius + 1
        tries += 1
        rim = _rim_depth(depth, limits, stride, row, column, radius + 1.5)
        spacing = 0.001 * rim * stride / view.focal[0]
        if min(length, width) * spacing < _HEAD_WIDTHS[0] or 2 * radius * spacing > _HEAD_WIDTHS[1]:
            continue
        for y in range(row - length // 2, row + length // 2 + 1):
            for x in range(column - width // 2, column + width // 2 + 1):
                if _is_hole(depth, readable, stride, y, x):
                    count = _add(found, count, y, x, rim - _LIFT)
    return count
