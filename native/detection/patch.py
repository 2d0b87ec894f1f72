"""A patch: the readings round a place where a head may be, as seen along the ray to it.

It is measured in metres and turned upright, so it is alike for any lens, distance and mounting.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from native.arrays import Depth, Floats, Record
from native.compiling import leaf, step
from native.detection.foreground import Background, is_foreground, unwarped
from native.detection.views import clearance, turned

Place = tuple[float, float, float]

# Rings of a radius in metres and a number of samples. A head needs more detail than shoulders.
_RINGS = (
    (0.018, 4),
    (0.05, 10),
    (0.08, 16),
    (0.112, 18),
    (0.15, 18),
    (0.195, 18),
    (0.25, 16),
    (0.32, 14),
    (0.41, 14),
)
_OFFSETS = np.concatenate(
    [
        radius * np.exp(2j * np.pi * (np.arange(count) + ring % 2 / 2) / count)
        for ring, (radius, count) in enumerate(_RINGS)
    ]
)
ACROSS, UP = _OFFSETS.real.astype(np.float32), _OFFSETS.imag.astype(np.float32)
SAMPLES = len(_OFFSETS)
_AREAS = np.repeat(
    2
    * np.pi
    * np.gradient([radius for radius, _ in _RINGS])
    * [radius / count for radius, count in _RINGS],
    [count for _, count in _RINGS],
).astype(np.float32)

# A sample's level is one of these, or lies between the last two as its reading lies along the ray.
UNSEEN, NO_READING, NEAR, EMPTY = 0, 1, 2, 6
_NEAR_METRES, METRES_A_LEVEL = np.float32(-0.35), np.float32(0.25)

_TOP_REACH, _TOP_ABOVE, _SLICE_REACH, _SLICE = 0.13, 0.25, 0.3, 0.15
_PROBE_GAP, _PROBE_DEPTH = 0.035, 0.3


class Patch(NamedTuple):
    levels: NDArray[np.float32]
    axes: NDArray[np.float32]  # rows: across, up and along the ray, in the room
    setting: NDArray[np.float32]  # see SETTINGS
    places: NDArray[np.int32]  # each sample's row and column, and then its reading and limit
    nearness: NDArray[np.float32]  # each sample's inverse depth, or 0 out of view


SETTINGS = 4  # the sine of the ray's angle to the vertical, the height, the distance, the detail


@step
def new_patch() -> Patch:
    return Patch(
        np.empty(SAMPLES, np.float32),
        np.empty((3, 3), np.float32),
        np.empty(SETTINGS, np.float32),
        np.empty((2, SAMPLES), np.int32),
        np.empty(SAMPLES, np.float32),
    )


@leaf
def _aim(view: Record, place: Place, patch: Patch) -> None:
    x, y, z = place[0] - view.position[0], place[1] - view.position[1], place[2] - view.position[2]
    x += 1e-5  # straight beneath the sensor, any direction may be up
    out = math.sqrt(x * x + y * y)
    distance, axes, setting = math.sqrt(out * out + z * z), patch.axes, patch.setting
    x, y, z, lean = x / out, y / out, z / distance, out / distance
    axes[0, 0], axes[0, 1], axes[0, 2] = y, -x, 0
    axes[1, 0], axes[1, 1], axes[1, 2] = -z * x, -z * y, lean
    axes[2, 0], axes[2, 1], axes[2, 2] = lean * x, lean * y, z
    setting[0], setting[1], setting[2] = lean, place[2], distance
    setting[3] = distance / view.focal[0]


@leaf
def cut_patch(
    view: Record, depth: Depth, background: Background, place: Place, patch: Patch
) -> None:
    """Three plain loops, so that the first and the last are vectorised."""
    _aim(view, place, patch)
    (levels, axes, setting, places, nearness), (limits, holes, warp) = patch, background
    across, up = (
        turned(view, axes[0, 0], axes[0, 1], axes[0, 2]),
        turned(view, axes[1, 0], axes[1, 1], axes[1, 2]),
    )
    distance, zero, half = setting[2], np.float32(0), np.float32(0.5)
    middle = turned(view, distance * axes[2, 0], distance * axes[2, 1], distance * axes[2, 2])
    scale, (left, right, top, bottom) = 1 / np.float32(view.stride), view.window
    wide, high = np.float32(view.focal[0] * scale), np.float32(view.focal[1] * scale)
    column_0, row_0 = (
        np.float32(view.centre[0] * scale + half),
        np.float32(view.centre[1] * scale + half),
    )
    last_row, last_column = np.float32(limits.shape[0] - 1), np.float32(limits.shape[1] - 1)
    rows, columns = places[0], places[1]
    for at in range(SAMPLES):
        inverse = np.float32(1) / max(
            middle[2] + ACROSS[at] * across[2] + UP[at] * up[2], np.float32(0.1)
        )
        x = (middle[0] + ACROSS[at] * across[0] + UP[at] * up[0]) * inverse
        y = (middle[1] + ACROSS[at] * across[1] + UP[at] * up[1]) * inverse
        nearness[at] = inverse if (left < x) & (x < right) & (top < y) & (y < bottom) else zero
        rows[at] = np.int32(min(max(y * high + row_0, zero), last_row))
        columns[at] = np.int32(min(max(x * wide + column_0, zero), last_column))
    excess, stride = warp[rows[0], columns[0]], np.uintp(view.stride)
    for at in range(SAMPLES):
        row, column = np.uintp(rows[at]), np.uintp(columns[at])
        rows[at], columns[at] = depth[row * stride, column * stride], limits[row, column]
        if not rows[at]:
            columns[at] = holes[row, column]
    near, empty = np.float32(NEAR), np.float32(EMPTY)
    for at in range(SAMPLES):
        beyond = distance * (unwarped(rows[at], excess) * nearness[at] - np.float32(1))
        level = min(max(near + (beyond - _NEAR_METRES) / METRES_A_LEVEL, near), empty)
        # The room itself counts as empty, unless it hides the place.
        of_room = empty if level > near else np.float32(UNSEEN)
        level = level if is_foreground(rows[at], columns[at]) else of_room
        level = level if rows[at] else np.float32(columns[at])
        levels[at] = level if nearness[at] > zero else np.float32(UNSEEN)


@leaf
def in_room(patch: Patch, across: float, up: float, along: float) -> Place:
    """A step from the patch's middle."""
    axes = patch.axes
    return (
        across * axes[0, 0] + up * axes[1, 0] + along * axes[2, 0],
        across * axes[0, 1] + up * axes[1, 1] + along * axes[2, 1],
        up * axes[1, 2] + along * axes[2, 2],
    )


@leaf
def _surface(patch: Patch, at: int) -> tuple[Any, Any, Any]:
    """The step to what a sample shows, which is far beneath if it shows nothing."""
    level = patch.levels[at]
    along = (level - np.float32(NEAR)) * METRES_A_LEVEL + _NEAR_METRES
    spread = np.float32(1) + along / patch.setting[2]
    x, y, z = in_room(patch, ACROSS[at] * spread, UP[at] * spread, along)
    return x, y, z if (level > NEAR) & (level < EMPTY) else np.float32(-9)


@leaf
def middle_of_top(patch: Patch) -> tuple[Place, float]:
    """The step to the top of whatever is there, of any shape, and the square metres that it has."""
    heights, highest, second = patch.places[0], np.int32(-9000), np.int32(-9000)
    for at in range(SAMPLES):  # in millimetres, since only whole numbers' maxima are vectorised
        x, y, z = _surface(patch, at)
        is_near = (x * x + y * y < np.float32(_TOP_REACH**2)) & (z < np.float32(_TOP_ABOVE))
        heights[at] = np.int32(np.float32(1000) * z) if is_near else np.int32(-9000)
        highest = max(highest, heights[at])
    for at in range(SAMPLES):  # the highest sample may be noise
        second = max(second, heights[at] if heights[at] < highest else np.int32(-9000))
    top, zero = np.float32(0.001) * np.float32(max(second, highest - 40)), np.float32(0)
    total, mean_x, mean_y, area = np.float32(1e-9), zero, zero, zero
    for at in range(SAMPLES):
        x, y, z = _surface(patch, at)
        weight = _AREAS[at] * max(np.float32(_SLICE) - abs(z - top), zero)
        area += _AREAS[at] if (weight > zero) & (z > np.float32(-1)) else zero
        weight *= max(np.float32(_SLICE_REACH**2) - x * x - y * y, zero)
        total, mean_x, mean_y = total + weight, mean_x + weight * x, mean_y + weight * y
    return (float(mean_x / total), float(mean_y / total), float(top)), float(area)


@leaf
def probe(view: Record, depth: Depth, background: Background, place: Floats) -> tuple[int, int]:
    """Of nine rays through a place, how many end at it or before it, and how many pass it."""
    eye, (limits, holes, _) = view.position, background
    right, down, far = turned(view, place[0] - eye[0], place[1] - eye[1], place[2] - eye[2])
    ending = passing = 0
    for ray in range(9 * (clearance(view, place[0], place[1], place[2]) > 0)):
        u = (right + (ray % 3 - 1) * _PROBE_GAP) / far * view.focal[0] + view.centre[0]
        v = (down + (ray // 3 - 1) * _PROBE_GAP) / far * view.focal[1] + view.centre[1]
        row = int(min(max(v / view.stride + 0.5, 0), limits.shape[0] - 1))
        column = int(min(max(u / view.stride + 0.5, 0), limits.shape[1] - 1))
        reading = depth[row * view.stride, column * view.stride]
        if is_foreground(reading, min(limits[row, column], int(1000 * (far + _PROBE_DEPTH)))):
            ending += 1
        elif reading or holes[row, column] == EMPTY:
            passing += 1
    return ending, passing
