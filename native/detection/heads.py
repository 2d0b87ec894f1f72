"""Heads in the height map: at its summits, and where tracks are expected."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from native.arrays import Record, Records
from native.compiling import leaf, step
from native.detection.head_score import (
    CLEAR,
    FEATURES,
    UNITS,
    WINDOW_CELLS,
    centre_of_slice,
    cut_window,
    describe,
    score,
)
from native.detection.heightmap import (
    BORDER,
    BOTTOM,
    CELL,
    COLUMNS,
    LEFT,
    ROWS,
    START,
    Cells,
    close_and_open,
)
from native.detection.marks import list_marked

HEAD = np.dtype(
    [
        ("x", np.float32),
        ("y", np.float32),
        ("height", np.float32),
        ("head_score", np.float32),
        ("extent", np.float32),  # the longer side of the cluster that it is part of
        ("is_predicted", np.bool_),  # found where a track was expected, and not at a summit
        ("cut", np.bool_),  # partly outside every sensor's view
        ("is_highest", np.bool_),  # of its cluster, or nearly
        ("features", np.float32, FEATURES),  # what the score was worked out from
    ],
    align=True,
)

_PatchPlace = NDArray[np.int64]
"""A row of the height map's patches."""

LYING_HEIGHT = 0.55

_PLAUSIBLE, _SURE = 0.0, 5.0
_MOST_CANDIDATES = 512
_LOWEST_SUMMIT = 350  # mm
_SAME_PLACE, _SHOULDER_REACH = np.float32(0.1), np.float32(0.2)
_CLOSEST_HEADS, _BODY_REACH, _HANDS_ABOVE_HEAD = 0.23, 0.27, 0.3
_LYING_SLACK = 0.045


class _Work(NamedTuple):
    """Memory that each patch uses in its turn."""

    layers: Cells
    marks: NDArray[np.uint8]
    cells: NDArray[np.uint32]  # those that are summits
    summits: NDArray[np.float32]  # their x, y and height
    window: Cells
    units: NDArray[np.float32]
    viewpoint: NDArray[np.float32]  # the sensor's position
    sure: float  # the score above which a head's shoulders are not examined


@leaf
def _cell_at(place: _PatchPlace, x: float, y: float) -> tuple[int, int]:
    """Row and column, which may be beyond the patch."""
    return math.floor(y / CELL) - place[BOTTOM], math.floor(x / CELL) - place[LEFT]


@leaf
def _within_border(place: _PatchPlace, row: int, column: int) -> tuple[int, int]:
    return (
        min(max(row, BORDER), place[ROWS] - BORDER - 1),
        min(max(column, BORDER), place[COLUMNS] - BORDER - 1),
    )


@leaf
def _examine(
    patch: Cells,
    place: _PatchPlace,
    cell: int,
    top: int,
    is_predicted: bool,
    work: _Work,
    head: Record,
) -> None:
    """From a cell, move to the middle of the top slice there, and judge its shape."""
    rows, columns, window = place[ROWS], place[COLUMNS], work.window
    row, column = divmod(cell, columns)
    for moves_left in range(0 if is_predicted else 2, -1, -1):
        cut_window(patch, rows, columns, row, column, window)
        dx, dy = centre_of_slice(window, top)
        across, up = round(dx / CELL), round(dy / CELL)
        if not moves_left or not (across or up):
            break
        row, column = _within_border(place, row + up, column + across)
    if is_predicted and top < LYING_HEIGHT * 1000:
        # A lying body has no summit to settle on, so move only as far as keeps to it.
        pull = max(0.0, 1 - _LYING_SLACK / (math.hypot(dx, dy) + 1e-9))
        dx, dy = pull * dx, pull * dy
    x, y = (place[LEFT] + column + 0.5) * CELL, (place[BOTTOM] + row + 0.5) * CELL
    head.height, eye = top * 0.001, work.viewpoint
    ray = (x - eye[0], y - eye[1], float(head.height - eye[2]))
    width, wide_x, wide_y = describe(window, top, ray, head.features)
    width *= head.height > LYING_HEIGHT
    head.x, head.y = x + dx + width * (wide_x - dx), y + dy + width * (wide_y - dy)
    head.is_highest = False
    head.head_score = score(head.features, work.units)
    head.extent, head.is_predicted, head.cut = (
        (max(rows, columns) - 2 * BORDER) * CELL,
        is_predicted,
        False,
    )


@leaf
def _explains(head: Record, x: np.float32, y: np.float32, z: np.float32, sure: float) -> bool:
    """Whether a place is the one just examined, or on the shoulders of a sure head."""
    distance2, above = (head.x - x) ** 2 + (head.y - y) ** 2, z - head.height
    is_same = (distance2 < _SAME_PLACE * _SAME_PLACE) & (above > -_SAME_PLACE)
    is_shoulder = (distance2 < _SHOULDER_REACH * _SHOULDER_REACH) & (head.head_score > sure)
    return bool((is_same | is_shoulder) & (above < _SAME_PLACE))


@leaf
def _examine_summits(
    patch: Cells,
    place: _PatchPlace,
    opened: Cells,
    cells: NDArray[np.uint32],
    work: _Work,
    found: Records,
) -> int:
    """Highest first, so that a head spares its shoulders the trouble. Returns how many."""
    summits = work.summits
    for index in range(len(cells)):
        row, column = divmod(cells[index], np.uint32(place[COLUMNS]))
        summits[0, index] = (place[LEFT] + column + 0.5) * CELL
        summits[1, index] = (place[BOTTOM] + row + 0.5) * CELL
        summits[2, index] = opened[cells[index]] * 0.001
    for count in range(len(found)):
        highest, top = -1, np.float32(0)
        for index in range(len(cells)):
            if summits[2, index] > top:
                highest, top = index, summits[2, index]
        if highest < 0:
            return count
        _examine(patch, place, cells[highest], opened[cells[highest]], False, work, found[count])
        found[count].is_highest = found[count].height > found[0].height - _SAME_PLACE
        summits[2, highest] = 0
        for index in range(len(cells)):
            x, y, z = summits[0, index], summits[1, index], summits[2, index]
            if _explains(found[count], x, y, z, work.sure):
                summits[2, index] = 0
    return len(found)


@leaf
def _examine_predictions(
    patch: Cells,
    place: _PatchPlace,
    opened: Cells,
    predictions: Records,
    work: _Work,
    found: Records,
    count: int,
) -> int:
    """Someone lying, or half hidden, has no summit of their own. Returns the new count."""
    for track in range(len(predictions)):
        x, y, height = predictions[track].x, predictions[track].y, predictions[track].height
        row, column = _cell_at(place, x, y)
        if _within_border(place, row, column) != (row, column):
            continue
        cell = row * place[COLUMNS] + column
        is_new = count < len(found) and 0 < opened[cell] < height * 1000 + 150
        for index in range(count):
            is_new &= not _explains(found[index], x, y, height, work.sure)
        if is_new:
            _examine(patch, place, cell, opened[cell], True, work, found[count])
            count += 1
    return count


@leaf
def _belongs_to(part: Record, head: Record) -> bool:
    """Whether a candidate is the shoulder, back or hand of a better one."""
    distance2 = (part.x - head.x) ** 2 + (part.y - head.y) ** 2
    if distance2 > _BODY_REACH**2:
        return False
    if head.head_score <= _PLAUSIBLE and head.height - part.height > _HANDS_ABOVE_HEAD:
        return False
    is_limb = part.head_score <= _PLAUSIBLE and head.head_score > CLEAR
    return bool(is_limb or distance2 < _CLOSEST_HEADS**2)


@leaf
def _merit(head: Record) -> float:
    """Plausible heads go first, by their shape. Of mere parts, the highest is nearest the head."""
    if head.head_score > _PLAUSIBLE:
        return float(100 + head.head_score + 6 * head.height)
    return float(head.head_score + 25 * head.height + 5 * head.is_predicted)


@step
def _one_per_body(candidates: Records) -> Records:
    merits = np.empty(len(candidates), np.float32)
    for index in range(len(candidates)):
        merits[index] = _merit(candidates[index])
    heads, count = np.empty_like(candidates), 0
    for _ in range(len(candidates)):
        best = 0
        for index in range(len(merits)):
            best = index if merits[index] > merits[np.uintp(best)] else best
        merits[best], heads[count] = -np.inf, candidates[best]
        for better in range(count):
            if _belongs_to(heads[count], heads[better]):
                break
        else:
            count += 1
    return heads[:count]


@leaf
def _examine_patch(
    patch: Cells, place: _PatchPlace, predictions: Records, work: _Work, found: Records
) -> int:
    """Returns how many candidates it has."""
    size = len(patch)
    lowest, opened = work.layers[0, :size], work.layers[1, :size]
    close_and_open(patch, place[COLUMNS], work.layers[2, :size], lowest, opened)
    for index in range(size):
        work.marks[index] = (lowest[index] == opened[index]) & (lowest[index] > _LOWEST_SUMMIT)
    cells = work.cells[: list_marked(work.marks[:size], work.cells)]
    count = _examine_summits(patch, place, opened, cells, work, found)
    return _examine_predictions(patch, place, opened, predictions, work, found, count)


@leaf
def _examine_patches(
    cells: Cells, patches: NDArray[np.int64], predictions: Records, work: _Work, found: Records
) -> int:
    count = 0
    for number in range(len(patches)):
        place = patches[number]
        patch = cells[place[START] : place[START] + place[ROWS] * place[COLUMNS]]
        count += _examine_patch(patch, place, predictions, work, found[count:])
    return count


@step
def find_candidates(
    cells: Cells, patches: NDArray[np.int64], predictions: Records, view: Record, sure: float
) -> Records:
    size = 0  # of the largest patch. Its sides are whole tiles, so its marks are whole eights
    for number in range(len(patches)):
        size = max(size, patches[number, ROWS] * patches[number, COLUMNS])
    work = _Work(
        np.empty((3, size), np.int16),
        np.empty(size, np.uint8),
        np.empty(size + 1, np.uint32),
        np.empty((3, size), np.float32),
        np.empty(WINDOW_CELLS, np.int16),
        np.empty(UNITS, np.float32),
        view.position.copy(),
        sure,
    )
    candidates = np.empty(_MOST_CANDIDATES, HEAD)
    return candidates[: _examine_patches(cells, patches, predictions, work, candidates)]


@step
def find_heads(
    cells: Cells, patches: NDArray[np.int64], predictions: Records, view: Record
) -> Records:
    return _one_per_body(find_candidates(cells, patches, predictions, view, _SURE))
