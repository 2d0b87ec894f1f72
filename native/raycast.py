"""The simulator's depth images: capsules drawn over a ready-made picture of the empty room."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from native.compiling import kernel, step

Layer = NDArray[np.float32]

# A capsule is a row of: one end, the other end, its radius, and how much of it gives no reading.
RADIUS, DARKNESS = 6, 7
CAPSULE_COLUMNS = 8

_OUTLINE_GROWTH = 1.0  # pixels that the matching window adds round a body


class Disparity(NamedTuple):
    """Both kinds of camera measure a shift between two viewpoints, in whole codes."""

    at_infinity: float  # a depth of z metres reads as the code at_infinity - scale / z
    scale: float
    millimetres: NDArray[np.uint16]  # for each code, 0 where there is no reading
    baseline: float  # metres between the viewpoints, which makes the shadows


@step
def _draw_capsule(
    capsule: Layer, lens: tuple[float, float, float, float], nearest: Layer, darkness: Layer
) -> tuple[int, int, int, int]:
    focal, focal_v, centre_u, centre_v = lens
    ax, ay, az, bx, by, bz = capsule[:6].astype(np.float64)
    closest = min(az, bz) - capsule[RADIUS]
    if closest < 0.05:
        return 0, 0, 0, 0
    radius = capsule[RADIUS] + _OUTLINE_GROWTH * az / focal
    reach = 1.3 * radius / closest  # off the axis a sphere's outline is stretched
    left = max(0, int((min(ax / az, bx / bz) - reach) * focal + centre_u))
    right = min(nearest.shape[1], int((max(ax / az, bx / bz) + reach) * focal + centre_u) + 2)
    top = max(0, int((min(ay / az, by / bz) - reach) * focal_v + centre_v))
    bottom = min(nearest.shape[0], int((max(ay / az, by / bz) + reach) * focal_v + centre_v) + 2)
    ex, ey, ez = bx - ax, by - ay, bz - az
    length2, a_along = ex * ex + ey * ey + ez * ez + 1e-9, ax * ex + ay * ey + az * ez
    for v in range(top, bottom):
        dy = (v - centre_v) / focal_v
        for u in range(left, right):
            dx = (u - centre_u) / focal
            ray2, ray_along = dx * dx + dy * dy + 1, dx * ex + dy * ey + ez
            ray_a = dx * ax + dy * ay + az
            # Meet the endless cylinder; past an end, meet that end's sphere instead.
            a = max(length2 * ray2 - ray_along * ray_along, 1e-18)
            b = length2 * ray_a - a_along * ray_along
            c = length2 * (ax * ax + ay * ay + az * az - radius * radius) - a_along * a_along
            if b * b < a * c:
                continue
            z = (b - math.sqrt(b * b - a * c)) / a
            share = min(max((z * ray_along - a_along) / length2, 0.0), 1.0)
            sx, sy, sz = ax + share * ex, ay + share * ey, az + share * ez
            b = dx * sx + dy * sy + sz
            inside = b * b - ray2 * (sx * sx + sy * sy + sz * sz - radius * radius)
            hit = (b - math.sqrt(max(inside, 0.0))) / ray2
            if inside >= 0 and hit < nearest[v, u]:
                nearest[v, u] = hit
                # The last sliver of an outline is ragged.
                grazing = inside < 0.12 * ray2 * radius * radius
                darkness[v, u] = max(capsule[DARKNESS], 0.4 if grazing else 0.0)
    return top, bottom, left, right


@kernel
def draw_capsules(
    depth: NDArray[np.uint16],
    capsules: Layer,
    lens: tuple[float, float, float, float],
    room: Layer,
    scratch: Layer,
    code_error: Layer,
    dropout: Layer,
    disparity: Disparity,
) -> None:
    """Draw capsules, given in the camera's frame, as the camera would read them.

    `room` is the true depth behind them. `scratch` is two images, the first all infinite.
    A pixel gives no reading where `dropout` is below its darkness.
    """
    nearest, darkness = scratch[0], scratch[1]
    at_infinity, scale, millimetres, baseline = disparity
    boxes = [_draw_capsule(capsule, lens, nearest, darkness) for capsule in capsules]
    for top, bottom, left, right in boxes:
        for v in range(top, bottom):
            for u in range(left, right):
                z = nearest[v, u]
                if z < room[v, u] and darkness[v, u] >= 0:
                    code = round(at_infinity - scale / z + code_error[v, u])
                    reading = millimetres[min(max(code, 0), len(millimetres) - 1)]
                    depth[v, u] = 0 if dropout[v, u] < darkness[v, u] else reading
                    darkness[v, u] = -1.0
                    behind = min(nearest[v, u - 1], room[v, u - 1]) if u else z
                    if behind > z + 0.1:
                        shadow = round(lens[0] * baseline * (1 / z - 1 / behind))
                        depth[v, max(0, u - shadow) : u] = 0
    for top, bottom, left, right in boxes:
        nearest[top:bottom, left:right] = np.inf
