"""The search of a whole frame: what stands in front of the empty room, and its summits."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from native.arrays import Depth, Floats, Record
from native.compiling import leaf, step
from native.detection.views import rays_of, unproject

Points = NDArray[np.float32]
"""Three rows: x, y and height."""

_HEIGHTS = (0.06, 2.7)
_LOWEST_SUMMIT, _SAME_SURFACE, _LEVEL = 350, 200, 130  # mm


class Background(NamedTuple):
    """One sensor's empty room, for each sample."""

    limits: Depth  # up to which a reading is foreground
    holes: NDArray[np.uint8]  # the level in a patch of a sample with no reading
    warp: NDArray[np.float32]


@leaf
def is_foreground(depth: int, limit: int) -> bool:
    # No reading, 0, wraps round to the farthest depth.
    return bool(np.uint16(depth - 1) < limit)


@leaf
def unwarped(millimetres: int, warp: Any) -> Any:
    """In metres. `warp` is what the sensor adds to inverse depth, per metre."""
    metres = np.float32(millimetres) * np.float32(0.001)
    return metres + warp * metres * metres


@leaf
def is_masked(masks: Floats, x: float, y: float) -> bool:
    """Each mask is its lowest and its highest corner."""
    for one in range(len(masks)):
        if masks[one, 0, 0] <= x <= masks[one, 1, 0] and masks[one, 0, 1] <= y <= masks[one, 1, 1]:
            return True
    return False


@leaf
def _list_foreground(view: Record, depth: Depth, limits: Depth, places: NDArray[np.uint32]) -> int:
    """Writes the place of each among those searched, with no branch. Returns how many."""
    count, stride, step = np.uintp(0), np.uintp(view.stride), int(view.search_step)
    for searched_row in range((limits.shape[0] + step - 1) // step):
        row = searched_row * step
        pixels, row_limits = depth[np.uintp(row) * stride], limits[row]
        for index in range((limits.shape[1] + step - 1) // step):
            column = np.uintp(step * index)
            places[count] = (searched_row << 16) + index
            count += np.uintp(is_foreground(pixels[column * stride], row_limits[column]))
    return int(np.intp(count))


@leaf
def _mark_summits(heights: NDArray[np.int16], width: int, is_summit: NDArray[np.bool_]) -> None:
    """A speck is none. What is much higher is another surface, such as a raised hand."""
    marks, here = is_summit[width + 1 : -width - 1], heights[width + 1 :]
    for cell in range(len(marks)):
        is_beneath, level = False, np.int16(0)
        for row in range(3):
            for column in range(3):
                rise = np.int16(heights[np.uintp(cell + row * width + column)] - here[cell])
                # Of two that are equal, the first is the summit.
                is_beneath |= bool((rise > -(3 * row + column < 4)) & (rise < _SAME_SURFACE))
                level = np.int16(level + ((rise > -_LEVEL) & (rise < _LEVEL)))
        marks[cell] = (level > 2) & (here[cell] > _LOWEST_SUMMIT) & (not is_beneath)


@step
def search(
    view: Record, depth: Depth, background: Background, masks: Floats, points: Points
) -> Points:
    """Replace this sensor's points, and return their summits."""
    limits, _, warp = background
    step = int(view.search_step)
    width = limits.shape[1] // step + 3
    heights = np.zeros(width * (limits.shape[0] // step + 3), np.int16)
    cells, count = np.empty(len(heights), np.uint32), np.uintp(0)
    xs, ys, zs = (
        points[0, view.first_point :],
        points[1, view.first_point :],
        points[2, view.first_point :],
    )
    rays, stride = rays_of(view), np.uintp(view.stride)
    for index in range(_list_foreground(view, depth, limits, cells)):
        down, across = cells[index] >> 16, cells[index] & 0xFFFF
        row, column = np.uintp(down * step), np.uintp(across * step)
        metres = unwarped(depth[row * stride, column * stride], warp[row, column])
        x, y, z = unproject(rays, row, column, metres)
        if _HEIGHTS[0] < z < _HEIGHTS[1] and not is_masked(masks, x, y):
            cell = (down + 1) * width + across + 1
            xs[count], ys[count], zs[count], cells[count] = x, y, z, cell
            heights[np.uintp(cell)] = np.int16(np.float32(1000) * z)
            count += np.uintp(1)
    view.point_count, view.searched_at = count, view.t
    is_summit, summits, found = (
        np.empty(len(heights), np.bool_),
        np.empty((3, view.point_count), np.float32),
        0,
    )
    _mark_summits(heights, width, is_summit)
    for index in range(view.point_count):
        if is_summit[cells[index]]:
            summits[0, found], summits[1, found], summits[2, found] = (
                xs[index],
                ys[index],
                zs[index],
            )
            found += 1
    return summits[:, :found]
