"""The room from above, kept only where there is something: a small patch for each cluster."""

import numpy as np
from numpy.typing import NDArray

from native.compiling import leaf, step
from native.detection.foreground import Points

Cells = NDArray[np.int16]
"""Heights in millimetres. Patches lie one after another, each row by row."""

CELL = 0.03
BORDER = 4  # empty cells round a patch, so that filters can run straight through its rows

# A patch is a row of these. Its first cell's corner is at (LEFT, BOTTOM) x CELL in the room.
START, ROWS, COLUMNS, LEFT, BOTTOM = range(5)

_TILE = 4  # cells; clusters are tiles that touch
_FEWEST_POINTS = 8


@step
def _label_clusters(tiles: NDArray[np.int32], width: int) -> NDArray[np.int64]:
    """Turn counts of points per tile into minus the patch's number, from 1; 0 for specks."""
    patches = np.empty((np.count_nonzero(tiles), 5), np.int64)
    queue = np.empty(len(patches), np.int32)
    count = start = 0
    for first in range(len(tiles)):
        if tiles[first] <= 0:
            continue
        points, queue[0], queued, tiles[first] = tiles[first], first, 1, -count - 1
        low_row, high_row, low_column, high_column = first // width, 0, width, 0
        done = 0
        while done < queued:
            tile = queue[done]
            done += 1
            row, column = divmod(tile, width)
            high_row = max(high_row, row)
            low_column, high_column = min(low_column, column), max(high_column, column)
            for beside in range(tile - width, tile + width + 1, width):
                for neighbour in range(beside - 1, beside + 2):
                    if tiles[np.uintp(neighbour)] > 0:
                        points += tiles[neighbour]
                        tiles[neighbour], queue[queued] = -count - 1, neighbour
                        queued += 1
        if points < _FEWEST_POINTS:
            for index in range(queued):
                tiles[queue[index]] = 0
            continue
        patch = patches[count]
        patch[START], patch[LEFT], patch[BOTTOM] = start, low_column * _TILE, low_row * _TILE
        patch[ROWS] = (high_row - low_row + 1) * _TILE + 2 * BORDER
        patch[COLUMNS] = (high_column - low_column + 1) * _TILE + 2 * BORDER
        start += patch[ROWS] * patch[COLUMNS]
        count += 1
    return patches[:count]


@step
def build_height_map(points: Points, first: int, count: int) -> tuple[Cells, NDArray[np.int64]]:
    """The cells and the patches that hold these points, of which there is at least one."""
    xs, ys, zs = points[0, first:], points[1, first:], points[2, first:]
    columns, rows = np.empty(count, np.int32), np.empty(count, np.int32)
    left = bottom = np.int32(2**30)
    right = top = np.int32(-(2**30))
    for index in range(count):
        column = np.int32(np.floor(xs[index] * np.float32(1 / CELL)))
        row = np.int32(np.floor(ys[index] * np.float32(1 / CELL)))
        columns[index], rows[index] = column, row
        left, right = min(left, column), max(right, column)
        bottom, top = min(bottom, row), max(top, row)
    # Tiles stay fixed in the room, with a spare one on every side.
    first_column, first_row = (left // _TILE - 1) * _TILE, (bottom // _TILE - 1) * _TILE
    width = (right - first_column) // _TILE + 2
    tiles = np.zeros(width * ((top - first_row) // _TILE + 2), np.int32)
    tile_of = np.empty(count, np.uint32)
    for index in range(count):
        tile_row = np.uint32(rows[index] - first_row) // np.uint32(_TILE)
        tile_column = np.uint32(columns[index] - first_column) // np.uint32(_TILE)
        tile_of[index] = tile_row * np.uint32(width) + tile_column
    for index in range(count):
        tiles[tile_of[index]] += 1

    patches = _label_clusters(tiles, int(width))
    size, origins = 0, np.empty(len(patches), np.int64)  # the cell of the room's row and column 0
    for number in range(len(patches)):
        patch = patches[number]
        patch[LEFT] += first_column - BORDER
        patch[BOTTOM] += first_row - BORDER
        origins[number] = patch[START] - patch[BOTTOM] * patch[COLUMNS] - patch[LEFT]
        size += patch[ROWS] * patch[COLUMNS]
    cells, heights = np.zeros(size, np.int16), np.empty(count, np.int16)
    for index in range(count):
        heights[index] = np.int16(zs[index] * np.float32(1000))
    for index in range(count):
        label = tiles[tile_of[index]]
        if label < 0:
            owner = np.uint32(~label)
            cell = np.uintp(origins[owner] + rows[index] * patches[owner, COLUMNS] + columns[index])
            cells[cell] = max(cells[cell], heights[index])
    return cells, patches


@leaf
def _highest_of_three(source: Cells, target: Cells, gap: int) -> None:
    before, here, after, result = source[: -2 * gap], source[gap:], source[2 * gap :], target[gap:]
    for index in range(len(before)):
        result[index] = max(before[index], here[index], after[index])


@leaf
def _lowest_of_three(source: Cells, target: Cells, gap: int) -> None:
    before, here, after, result = source[: -2 * gap], source[gap:], source[2 * gap :], target[gap:]
    for index in range(len(before)):
        result[index] = min(before[index], here[index], after[index])


@leaf
def close_and_open(patch: Cells, columns: int, spare: Cells, lowest: Cells, opened: Cells) -> None:
    """Close the patch's holes in place. Then remove what is under three cells wide.

    That goes into `opened`, and the lowest height round each cell into `lowest`. They are equal at
    summits.
    """
    for index in range(len(patch)):
        spare[index] = lowest[index] = opened[index] = 0
    _highest_of_three(patch, spare, 1)
    _highest_of_three(spare, patch, columns)
    _lowest_of_three(patch, spare, 1)
    _lowest_of_three(spare, patch, columns)
    _lowest_of_three(patch, spare, 1)
    _lowest_of_three(spare, lowest, columns)
    _highest_of_three(lowest, spare, 1)
    _highest_of_three(spare, opened, columns)
