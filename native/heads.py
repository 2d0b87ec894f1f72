"""Heads in the height map, by a Difference of Gaussians sized in metres.

The filter is applied at each summit, to the top slice beneath it. So a head scores the same at any
height, and a child beside an adult is not drowned by the taller body.
"""

import math

import numpy as np
from numpy.typing import NDArray

from native.compiling import Record, Records, step
from native.heightmap import BORDER, BOTTOM, CELL, COLUMNS, LEFT, ROWS, START, Cells, close_and_open
from native.marks import marked, no_marks
from native.seams import Guides

HEAD = np.dtype(
    [
        ("x", np.float32),
        ("y", np.float32),
        ("height", np.float32),
        ("likeness", np.float32),  # log odds of a head on shoulders, against other body parts
        ("extent", np.float32),  # the longer side of the cluster that it is part of
        ("guided", np.bool_),  # found where a track was expected, and not at a summit
        ("cut", np.bool_),  # partly outside every sensor's view
    ],
    align=True,
)

MOST_HEADS = 512
CLEAR = 3.0  # the likeness above which a candidate is surely a head
LYING_HEIGHT = 0.55
_HANDS_ABOVE_HEAD = 0.3
_SLACK = 0.045
_PLAUSIBLE, _SURE = 0.0, 5.0

_SIGMAS = (0.037, 0.05, 0.062)  # of the narrow Gaussian: for a small child, most people, big hair
_WIDENING = 2.4
_SLICE = 150  # mm beneath the top, down to which a cell counts as head
_OVERHEAD = 90  # mm above the top, from which a cell is something else
_SHOULDERS = (100, 560)  # mm beneath the top
_REACH = 8  # cells; the window runs from -8 to 7
_LOWEST_SUMMIT = 350  # mm
_LEAST_SUPPORT = 0.004  # square metres; a ball in the air has none


def _window(weight: NDArray[np.float64]) -> NDArray[np.float32]:
    return np.array(weight / weight.sum(), np.float32).ravel()


def _gaussian(sigma: float) -> NDArray[np.float32]:
    return _window(np.exp(-0.5 * (_RADII / sigma) ** 2) * (_RADII < _REACH * CELL))


_OFFSETS = np.arange(-_REACH, _REACH) * CELL
_RADII = np.hypot(_OFFSETS, _OFFSETS[:, None])
_WIDE_WEIGHTS = _gaussian(_SIGMAS[1] * _WIDENING)
_SMALL, _MEDIUM, _LARGE = (_gaussian(sigma) - _gaussian(sigma * _WIDENING) for sigma in _SIGMAS)
_CENTRING_WEIGHTS = _window(np.clip((0.135 - _RADII) / 0.04, 0, 1))
_X_OFFSETS = np.tile(_OFFSETS, 2 * _REACH).astype(np.float32)
_Y_OFFSETS = np.repeat(_OFFSETS, 2 * _REACH).astype(np.float32)


@step
def _cut_window(
    patch: Cells, rows: int, columns: int, row: int, column: int, window: Cells
) -> None:
    """Past a side it reads the empty border of the next row, which two borders make wide enough."""
    for y in range(2 * _REACH):
        source = np.uintp(min(max(row - _REACH + y, 1), rows - 2) * columns + column - _REACH)
        for x in range(2 * _REACH):
            window[y * 2 * _REACH + x] = patch[source + np.uintp(x)]


@step
def _in_slice(height: int, top: int) -> np.float32:
    above = np.float32(height) - np.float32(top)
    share = (above + np.float32(_SLICE)) * np.float32(1.6 / _SLICE)
    share = min(max(share, np.float32(0)), np.float32(1))
    return share if (height > 0) & (above <= np.float32(_OVERHEAD)) else np.float32(0)


@step
def _centre_of_slice(window: Cells, top: int) -> tuple[float, float]:
    total, x, y = np.float32(1e-6), np.float32(0), np.float32(0)
    for index in range(
        (_REACH - 4) * 2 * _REACH, (_REACH + 5) * 2 * _REACH
    ):  # the rows with weight
        weight = _CENTRING_WEIGHTS[index] * _in_slice(window[index], top)
        total += weight
        x += weight * _X_OFFSETS[index]
        y += weight * _Y_OFFSETS[index]
    return float(x / total), float(y / total)


@step
def _likeness(window: Cells, top: int) -> float:
    """The weights are a logistic fit to simulated crowds, rounded."""
    hips, neck = np.int16(max(top - _SHOULDERS[1], 0)), np.int16(top - _SHOULDERS[0])
    overhead = np.int16(top + _OVERHEAD)
    small = medium = large = shoulders = overhang = xx = yy = xy = np.float32(0)
    for index in range(4 * _REACH * _REACH):
        height, x, y = window[index], _X_OFFSETS[index], _Y_OFFSETS[index]
        share = _in_slice(height, top)
        small += share * _SMALL[index]
        medium += share * _MEDIUM[index]
        large += share * _LARGE[index]
        shoulders += np.float32((hips < height) & (height < neck))
        overhang += np.float32(height > overhead) * _CENTRING_WEIGHTS[index]
        weight = share * _WIDE_WEIGHTS[index]
        xx, yy, xy = xx + weight * x * x, yy + weight * y * y, xy + weight * x * y
    stretch = math.sqrt((xx - yy) ** 2 + 4 * xy * xy) / (xx + yy + 1e-9)  # 1 for an arm
    # A small child has a small head, which hides most of their shoulders.
    childlike = min(max((1600 - top) / 500, 0.0), 1.0)
    support = float(shoulders) * CELL**2
    response = max(float(small) - 0.11 + 0.08 * childlike, float(large) - 0.05 * childlike)
    response = max(response, float(medium))
    likeness = float(45 * (response - 0.44) - 4.6 * stretch - 18 * overhang)
    likeness += 5.6 * min(support / (0.05 - 0.036 * childlike), 1.0)
    return likeness if support > _LEAST_SUPPORT else min(likeness, 0.0)


@step
def _examine(
    patch: Cells,
    place: NDArray[np.int64],
    cell: int,
    top: int,
    window: Cells,
    head: Record,
    moves: int,
) -> None:
    """From a cell, move to the middle of the top slice there, and judge its shape."""
    columns = place[COLUMNS]
    row, column = divmod(cell, columns)
    for move in range(moves + 1):
        _cut_window(patch, place[ROWS], columns, row, column, window)
        dx, dy = _centre_of_slice(window, top)
        across, up = round(dx / CELL), round(dy / CELL)
        if move == moves or (across == 0 and up == 0):
            break
        row, column = row + up, column + across
    if moves == 0 and top < LYING_HEIGHT * 1000:
        # A lying body has no summit to settle on, so move only as far as keeps to it.
        pull = max(0.0, 1 - _SLACK / (math.hypot(dx, dy) + 1e-9))
        dx, dy = pull * dx, pull * dy
    head.x = (place[LEFT] + column + 0.5) * CELL + dx
    head.y = (place[BOTTOM] + row + 0.5) * CELL + dy
    head.height = top * 0.001
    head.likeness = _likeness(window, top)
    head.extent, head.cut = (max(place[ROWS], columns) - 2 * BORDER) * CELL, False


@step
def _belongs_to(part: Record, head: Record) -> bool:
    """Whether a candidate is the shoulder, back or hand of a better one."""
    distance = math.hypot(part.x - head.x, part.y - head.y)
    if head.likeness <= _PLAUSIBLE and head.height - part.height > _HANDS_ABOVE_HEAD:
        return False
    return distance < (0.23 if part.likeness > _PLAUSIBLE or head.likeness <= CLEAR else 0.27)


@step
def _one_per_body(candidates: Records) -> Records:
    merit = np.empty(len(candidates), np.float32)
    for index in range(len(candidates)):
        head = candidates[index]
        is_clear = head.likeness > _PLAUSIBLE
        merit[index] = (
            100 + head.likeness + 6 * head.height
            if is_clear
            else head.likeness + 25 * head.height + 5 * head.guided
        )
    heads = np.empty_like(candidates)
    count = 0
    for _ in range(len(candidates)):
        best = merit.argmax()
        merit[best] = -np.inf
        heads[count] = candidates[best]
        for better in range(count):
            if _belongs_to(heads[count], heads[better]):
                break
        else:
            count += 1
    return heads[:count]


@step
def _summits(opened: Cells, lowest: Cells) -> NDArray[np.uint32]:
    """Cells that nothing next to them tops."""
    marks = no_marks(len(opened))
    for cell in range(len(opened)):
        marks[cell] = (lowest[cell] == opened[cell]) & (lowest[cell] > _LOWEST_SUMMIT)
    return marked(marks)


@step
def _is_explained(heads: Records, first: int, end: int, x: float, y: float, z: float) -> bool:
    """Whether a place has been examined, or is on the shoulders of a sure head."""
    for index in range(first, end):
        head = heads[index]
        distance2 = (head.x - x) ** 2 + (head.y - y) ** 2
        if distance2 < 0.1**2 and abs(head.height - z) < 0.1:
            return True
        if distance2 < 0.2**2 and head.likeness > _SURE and z < head.height + 0.1:
            return True
    return False


@step
def find_heads(cells: Cells, patches: NDArray[np.int64], guides: Guides) -> Records:
    candidates = np.empty(MOST_HEADS, HEAD)
    window = np.empty(4 * _REACH * _REACH, np.int16)
    count = 0
    for place in patches:
        rows, columns, first = place[ROWS], place[COLUMNS], count
        patch = cells[place[START] : place[START] + rows * columns]
        opened, lowest = close_and_open(patch, columns)
        summits = _summits(opened, lowest)
        left = len(summits)
        while left and count < MOST_HEADS:
            highest = summits[0]
            for index in range(left):
                if opened[summits[index]] > opened[highest]:
                    highest = summits[index]
            _examine(patch, place, highest, opened[highest], window, candidates[count], 2)
            candidates[count].guided = False
            count += 1
            unexplained = 0
            for index in range(left):
                cell = summits[index]
                row, column = divmod(cell, np.uint32(columns))
                x, y = (place[LEFT] + column + 0.5) * CELL, (place[BOTTOM] + row + 0.5) * CELL
                summits[unexplained] = cell
                unexplained += cell != highest and not _is_explained(
                    candidates, count - 1, count, x, y, opened[cell] * 0.001
                )
            left = unexplained
        # Someone lying, or half hidden, has no summit of their own.
        for guide in range(len(guides)):
            x, y, height = guides[guide, 0], guides[guide, 1], guides[guide, 4]
            column, row = math.floor(x / CELL) - place[LEFT], math.floor(y / CELL) - place[BOTTOM]
            if not (BORDER <= row < rows - BORDER and BORDER <= column < columns - BORDER):
                continue
            cell = row * columns + column
            if count == MOST_HEADS or _is_explained(candidates, first, count, x, y, height):
                continue
            if 0 < opened[cell] < height * 1000 + 150:
                _examine(patch, place, cell, opened[cell], window, candidates[count], 0)
                candidates[count].guided = True
                count += 1
    return _one_per_body(candidates[:count])
