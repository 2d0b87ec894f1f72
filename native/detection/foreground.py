"""Background removal: what stands in front of the empty room, as points in the room.

Only every stride-th pixel is a sample. A sparse scout finds the segments of rows that hold
something, and only those are read, so empty floor costs little.
"""

import numpy as np
from numpy.typing import NDArray

from native.arrays import Depth, Record
from native.compiling import leaf, step

Points = NDArray[np.float32]
"""Three rows: x, y and height."""

SEGMENT = 8  # samples; a sensor's limits are padded with zeros to whole segments
_SCOUT_ROWS, _SCOUT_COLUMNS = 3, 2  # from one scouted sample to the next

_HEIGHTS = (0.06, 2.7)
_CUT_MATTERS_ABOVE = 0.6  # legs at the edge of a view belong to a head well inside another
_CUT_SPACING = 0.2


@leaf
def is_foreground(depth: int, limit: int) -> bool:
    # No reading, 0, wraps round to the farthest depth.
    return bool(np.uint16(depth - 1) < limit)


@step
def busy_segments(view: Record, depth: Depth, limits: Depth) -> NDArray[np.int32]:
    """Rows of a sample row and the first column of a segment there that may hold foreground."""
    rows, segments = limits.shape[0], limits.shape[1] // SEGMENT
    last_pixel, stride = np.uintp(depth.shape[1] - 1), np.uintp(view.stride)
    hits = np.zeros((rows // _SCOUT_ROWS + 2, segments), np.uint8)
    is_hit = np.zeros(len(hits), np.bool_)
    for scout in range((rows + _SCOUT_ROWS - 1) // _SCOUT_ROWS):
        row, any_hit = np.uintp(scout * _SCOUT_ROWS), False
        for segment in range(segments):
            hit = False
            for offset in range(0, SEGMENT, _SCOUT_COLUMNS):
                column = np.uintp(segment * SEGMENT + offset)
                pixel = depth[row * stride, min(column * stride, last_pixel)]
                hit |= is_foreground(pixel, limits[row, column])
            hits[scout, segment] = hit
            any_hit |= hit
        is_hit[scout] = any_hit
    busy = np.empty((rows * segments + 1, 2), np.int32)
    count = 0
    for row_number in range(rows):
        above = np.uintp(row_number // _SCOUT_ROWS)
        below = np.uintp((row_number + _SCOUT_ROWS - 1) // _SCOUT_ROWS)
        for segment in range(segments if is_hit[above] | is_hit[below] else 0):
            busy[np.uintp(count), 0], busy[np.uintp(count), 1] = row_number, segment * SEGMENT
            count += hits[above, segment] | hits[below, segment]
    return busy[:count]


@step
def read_segments(view: Record, depth: Depth, busy: NDArray[np.int32]) -> Depth:
    """Reading alone, with nothing to wait for, lets the processor fetch many lines at once."""
    last_pixel, stride = np.uintp(depth.shape[1] - 1), np.uintp(view.stride)
    samples = np.empty(len(busy) * SEGMENT, np.uint16)
    for index in range(len(busy)):
        row, first = np.uintp(busy[index, 0]), np.uintp(busy[index, 1])
        for offset in range(SEGMENT):
            column = min((first + np.uintp(offset)) * stride, last_pixel)
            samples[index * SEGMENT + offset] = depth[row * stride, column]
    return samples


@leaf
def gather(samples: Depth, limits: Depth, busy: NDArray[np.int32], found: Depth) -> int:
    """Write the row, column and depth of each foreground sample into the three rows of `found`."""
    count = np.uintp(0)
    for index in range(len(busy)):
        row, first = np.uintp(busy[index, 0]), np.uintp(busy[index, 1])
        for offset in range(SEGMENT):
            column, sample = first + np.uintp(offset), samples[index * SEGMENT + offset]
            found[0, count], found[1, count], found[2, count] = row, column, sample
            count += np.uintp(is_foreground(sample, limits[row, column]))
    return int(np.intp(count))


@leaf
def unwarp(found: Depth, count: int, warp: NDArray[np.float32]) -> None:
    """`warp` is what the sensor adds to inverse depth, per metre."""
    for index in range(count):
        depth = np.float32(found[2, index])
        excess = warp[found[0, index], found[1, index]]
        found[2, index] = depth + np.float32(0.001) * excess * depth * depth


@leaf
def unproject(view: Record, found: Depth, count: int, points: Points) -> None:
    """Make the found samples this sensor's points. Those at no human height get height 0."""
    wide, high = np.float32(view.stride) / view.focal[0], np.float32(view.stride) / view.focal[1]
    left, top = view.centre[0] / view.focal[0], view.centre[1] / view.focal[1]
    rows, columns, depths = found[0], found[1], found[2]
    for axis in range(3):
        across, down, along = view.axes[0, axis], view.axes[1, axis], view.axes[2, axis]
        corner, origin = along - left * across - top * down, view.position[axis]
        across, down = across * wide, down * high
        values = points[axis, view.first_point :]
        for index in range(count):
            ray = np.float32(columns[index]) * across + np.float32(rows[index]) * down + corner
            values[index] = origin + np.float32(depths[index]) * np.float32(0.001) * ray
    for index in range(count):
        is_human = np.float32(_HEIGHTS[0]) < values[index] < np.float32(_HEIGHTS[1])
        values[index] *= np.float32(is_human)
    view.point_count = count


@leaf
def drop_masked(view: Record, masks: NDArray[np.float64], points: Points) -> None:
    """Each mask is its lowest and its highest corner. Points above it get height 0."""
    for mask in masks:
        for at in range(view.first_point, view.first_point + view.point_count):
            x, y = points[0, at], points[1, at]
            if mask[0, 0] <= x <= mask[1, 0] and mask[0, 1] <= y <= mask[1, 1]:
                points[2, at] = 0


@leaf
def note_cuts(view: Record, found: Depth, rows: int, points: Points) -> None:
    """Note a few places where the edge of the view cuts through a body."""
    first_column = int((view.window[0] * view.focal[0] + view.centre[0]) / view.stride + 0.9)
    last_column = int((view.window[1] * view.focal[0] + view.centre[0]) / view.stride) - 1
    view.cut_count = 0
    for index in range(view.point_count):
        row, column = found[0, index], found[1, index]
        if (row != 0) & (row != rows - 1) & (column > first_column) & (column < last_column):
            continue
        at = view.first_point + index
        x, y = points[0, at], points[1, at]
        is_new = points[2, at] > _CUT_MATTERS_ABOVE and view.cut_count < len(view.cuts)
        for cut in range(view.cut_count):
            is_new &= abs(view.cuts[cut, 0] - x) + abs(view.cuts[cut, 1] - y) > _CUT_SPACING
        if is_new:
            view.cuts[view.cut_count, 0], view.cuts[view.cut_count, 1] = x, y
            view.cut_count += 1
