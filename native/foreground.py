"""Background removal: what stands in front of the empty room, as points in the room."""

import math

import numpy as np
from numpy.typing import NDArray

from native.compiling import Record, step

Points = NDArray[np.float32]
"""Rows of x, y and height."""
Image = NDArray[np.uint16]

LOWEST, HIGHEST = 0.06, 2.7
_CUT_MATTERS_ABOVE = 0.6  # legs at the edge of a view belong to a head that is well inside another

# Holes, in metres across. The dot projector's shadows are narrower than hair.
_HAIR_WIDTHS = (0.1, 0.27)


@step
def _is_foreground(depth: int, limit: int) -> bool:
    # No reading, 0, wraps round to the farthest depth.
    return bool(np.uint16(depth - 1) < limit)


@step
def _scout(depth: Image, limits: Image, stride: int) -> NDArray[np.uint8]:
    """Test every other sample each way, so that empty floor costs a quarter."""
    rows, columns = (limits.shape[0] + 1) // 2, (limits.shape[1] + 1) // 2
    hits = np.zeros((rows + 1, columns + 1), np.uint8)
    for row in range(rows):
        pixels, row_limits, row_hits = depth[2 * row * stride], limits[2 * row], hits[row]
        for column in range(columns):
            pixel = pixels[np.uintp(2 * column * stride)]
            row_hits[column] = _is_foreground(pixel, row_limits[2 * column])
    return hits


@step
def _add(view: Record, points: Points, count: int, row: int, column: int, metres: float) -> int:
    right = (column * view.stride - view.centre[0]) / view.focal
    down = (row * view.stride - view.centre[1]) / view.focal
    for axis in range(3):
        ray = right * view.axes[0, axis] + down * view.axes[1, axis] + view.axes[2, axis]
        points[np.uintp(count), axis] = view.position[axis] + metres * ray
    return count + int(LOWEST < points[np.uintp(count), 2] < HIGHEST)


@step
def _fill_hole(
    view: Record,
    pixels: Image,
    limits: Image,
    readable: NDArray[np.bool_],
    row: int,
    rim: int,
    direction: int,
    points: Points,
    count: int,
) -> int:
    """Guess the samples without a reading that run along the row from a body's sample."""
    stride = view.stride
    metres = pixels[rim * stride] * 0.001
    spacing = metres * stride / view.focal
    end, over_readable = rim + direction, True
    while 0 <= end < len(limits) and pixels[end * stride] == 0:
        over_readable &= readable[end]
        end += direction
        if abs(end - rim) * spacing > _HAIR_WIDTHS[1]:
            return count
    if not 0 <= end < len(limits):
        return count
    span = abs(end - rim)
    is_wide = (span - 1) * spacing >= _HAIR_WIDTHS[0]
    if _is_foreground(pixels[end * stride], limits[end]):
        if direction < 0:  # filled already, from its other rim
            return count
        metres = min(metres, pixels[end * stride] * 0.001)
    elif not is_wide:
        return count
    if is_wide and not over_readable:  # it may be dark floor between two people
        return count
    for along in range(1, span):
        dome = math.sqrt(along * (span - along)) * spacing if is_wide else 0.0
        count = _add(view, points, count, row, rim + direction * along, metres - 0.7 * dome)
    return count


@step
def extract_points(
    view: Record, depth: Image, limits: Image, readable: NDArray[np.bool_], points: Points
) -> None:
    """Put this frame's foreground at the start of `points`, and note where the view cuts it.

    A sample is foreground up to its depth in `limits`. `readable` says where the empty room
    gives a reading.
    """
    stride = view.stride
    rows, columns = limits.shape
    hits = _scout(depth, limits, stride)
    count = 0
    low_x, high_x, low_y, high_y = np.inf, -np.inf, np.inf, -np.inf
    last_column = int((view.window[1] * view.focal + view.centre[0]) / stride) - 1
    for row in range(rows):
        above, below = hits[row // 2], hits[(row + 1) // 2]
        anything = np.uint8(0)
        for block in range(len(above)):
            anything |= above[block] | below[block]
        if not anything:
            continue
        pixels, row_limits = depth[row * stride], limits[row]
        for block in range(len(above) - 1):
            if not above[block] | below[block] | above[block + 1] | below[block + 1]:
                continue
            for column in range(2 * block, min(2 * block + 2, columns)):
                pixel = pixels[np.uintp(column * stride)]
                if not _is_foreground(pixel, row_limits[np.uintp(column)]):
                    continue
                newest = count
                count = _add(view, points, count, row, column, pixel * 0.001)
                if row == 0 or row == rows - 1 or column == 0 or column >= last_column:
                    x, y, height = points[newest, 0], points[newest, 1], points[newest, 2]
                    if height > _CUT_MATTERS_ABOVE:
                        low_x, high_x = min(low_x, x), max(high_x, x)
                        low_y, high_y = min(low_y, y), max(high_y, y)
                    continue
                for direction in (-1, 1):
                    if pixels[np.uintp((column + direction) * stride)] == 0:
                        count = _fill_hole(
                            view, pixels, row_limits, readable[row], row, column, direction,
                            points, count,
                        )  # fmt: skip
    view.point_count = count
    view.cut[0], view.cut[1], view.cut[2], view.cut[3] = low_x, high_x, low_y, high_y
