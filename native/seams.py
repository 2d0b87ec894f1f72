"""Where views meet: one sensor's frame is completed from its neighbours' newest frames."""

import numpy as np
from numpy.typing import NDArray

from native.compiling import Records, step
from native.foreground import Points
from native.views import is_fresh, sees

Guides = NDArray[np.float32]
"""Rows of x, y, vx, vy and height: where tracked heads are expected, and how they move."""

_BORROWED_REACH = 0.3  # beyond a cut, for the rest of a head and its shoulders
_BORROWED_ABOVE = 0.5
_BODY_REACH = 0.7
_HEAD_CENTRE_DEPTH = 0.1
_PIECED_DOUBT = 1.0  # two views' halves of an arm can look like a head
_WHOLE_HEAD = 0.055  # a head is judged only if this much round its centre is in view


@step
def borrow_points(views: Records, sensor: int, points: Points, guides: Guides) -> int:
    """Append what neighbours see beyond this sensor's cut, moved on to this frame's time.

    Returns the number of points, own and borrowed.
    """
    view = views[sensor]
    end = view.first_point + view.point_count
    if view.cut[0] > view.cut[1]:
        return int(view.point_count)
    room = (views[sensor + 1].first_point if sensor + 1 < len(views) else len(points)) - 1
    low_x, high_x = view.cut[0] - _BORROWED_REACH, view.cut[1] + _BORROWED_REACH
    low_y, high_y = view.cut[2] - _BORROWED_REACH, view.cut[3] + _BORROWED_REACH
    for other in range(len(views)):
        lender = views[other]
        if other == sensor or not is_fresh(lender, view.t) or lender.cut[0] > lender.cut[1]:
            continue
        age = view.t - lender.t
        for index in range(lender.first_point, lender.first_point + lender.point_count):
            x, y, z = points[index, 0], points[index, 1], points[index, 2]
            if not (low_x < x < high_x and low_y < y < high_y and z > _BORROWED_ABOVE):
                continue
            nearest, vx, vy = _BODY_REACH**2, 0.0, 0.0
            for guide in range(len(guides)):
                distance = (guides[guide, 0] - x) ** 2 + (guides[guide, 1] - y) ** 2
                if distance < nearest:
                    nearest, vx, vy = distance, guides[guide, 2], guides[guide, 3]
            x, y = x + vx * age, y + vy * age
            if end < room and not sees(view, x, y, z):
                points[end, 0], points[end, 1], points[end, 2] = x, y, z
                end += 1
    return int(end - view.first_point)


@step
def _anyone_sees(views: Records, t: float, x: float, y: float, z: float) -> bool:
    for index in range(len(views)):
        if is_fresh(views[index], t) and sees(views[index], x, y, z):
            return True
    return False


@step
def keep_own_heads(views: Records, sensor: int, heads: Records) -> Records:
    """Drop heads that lie in a neighbour's view, and doubt those that no view holds whole."""
    view = views[sensor]
    kept = 0
    for index in range(len(heads)):
        head = heads[index]
        z, is_pieced = head.height - _HEAD_CENTRE_DEPTH, False
        for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1)):
            x, y = head.x + dx * _WHOLE_HEAD, head.y + dy * _WHOLE_HEAD
            if not sees(view, x, y, z):
                is_pieced = True
                head.cut |= not _anyone_sees(views, view.t, x, y, z)
        head.likeness = min(head.likeness - _PIECED_DOUBT * is_pieced, 0.0 if head.cut else np.inf)
        if sees(view, head.x, head.y, z) or not _anyone_sees(views, view.t, head.x, head.y, z):
            heads[kept] = head
            kept += 1
    return heads[:kept]
