"""Where views meet: one sensor's frame is completed from its neighbours' newest frames."""

import numpy as np
from numpy.typing import NDArray

from native.compiling import Record, Records, leaf, step
from native.foreground import Points
from native.marks import marked, no_marks
from native.views import is_fresh, sees

Guides = NDArray[np.float32]
"""Rows of x, y, vx, vy and height: where tracked heads are expected, and how they move."""

_BORROWED_REACH = 0.36  # beyond a cut, for the rest of a head and its shoulders
_BORROWED_ABOVE = 0.5
_BODY_REACH, _MOVES_AS_ONE = 0.7, 0.25
_HEAD_CENTRE_DEPTH = 0.1
_PIECED_DOUBT = 1.0  # two views' halves of an arm can look like a head
_WHOLE_HEAD = 0.055  # a head is judged only if this much round its centre is in view


@leaf
def _velocity_at(guides: Guides, x: float, y: float) -> tuple[np.float32, np.float32]:
    nearest, vx, vy = np.float32(_BODY_REACH**2), np.float32(0), np.float32(0)
    for guide in range(len(guides)):
        distance = (guides[guide, 0] - x) ** 2 + (guides[guide, 1] - y) ** 2
        if distance < nearest:
            nearest, vx, vy = distance, guides[guide, 2], guides[guide, 3]
    return vx, vy


@step
def _near_cuts(view: Record, lender: Record, points: Points) -> NDArray[np.uint32]:
    """Which of the lender's points lie round the places where the view cuts a body."""
    first = lender.first_point
    xs, ys, zs = points[0, first:], points[1, first:], points[2, first:]
    marks = no_marks(lender.point_count)
    for cut in range(view.cut_count):
        x, y = view.cuts[cut, 0], view.cuts[cut, 1]
        if sees(lender, x, y, np.float32(_BORROWED_ABOVE)):
            for index in range(lender.point_count):
                dx, dy = xs[index] - x, ys[index] - y
                is_near = dx * dx + dy * dy < np.float32(_BORROWED_REACH**2)
                marks[index] |= is_near & (zs[index] > np.float32(_BORROWED_ABOVE))
    return marked(marks)


@leaf
def _copy_moved(
    points: Points, first: int, chosen: NDArray[np.uint32], age: float, guides: Guides, to: int
) -> None:
    """Each point moves with the track that is nearest to it."""
    last_x = last_y = np.float32(np.inf)
    dx = dy = np.float32(0)
    for index in range(len(chosen)):
        at, copy = np.uintp(first + chosen[index]), np.uintp(to + index)
        x, y = points[0, at], points[1, at]
        if abs(x - last_x) + abs(y - last_y) > np.float32(_MOVES_AS_ONE):
            last_x, last_y = x, y
            vx, vy = _velocity_at(guides, x, y)
            dx, dy = vx * np.float32(age), vy * np.float32(age)
        points[0, copy], points[1, copy], points[2, copy] = x + dx, y + dy, points[2, at]


@step
def _keep_unseen(view: Record, points: Points, first: int, count: int) -> int:
    """Close up those of the points that lie outside the view. Returns how many."""
    xs, ys, zs = points[0, first:], points[1, first:], points[2, first:]
    is_unseen, kept = np.empty(count, np.uint32), np.uintp(0)
    for index in range(count):
        is_unseen[index] = not sees(view, xs[index], ys[index], zs[index])
    for index in range(count):
        xs[kept], ys[kept], zs[kept] = xs[index], ys[index], zs[index]
        kept += np.uintp(is_unseen[index])
    return int(np.intp(kept))


@step
def borrow_points(views: Records, sensor: int, points: Points, guides: Guides) -> int:
    """Append what neighbours see beyond this sensor's cuts, moved on to this frame's time.

    Returns the number of points, own and borrowed.
    """
    view = views[sensor]
    end, limit = view.first_point + view.point_count, view.first_point + view.capacity
    for other in range(len(views)):
        lender = views[other]
        if other != sensor and view.cut_count and is_fresh(lender, view.t):
            chosen = _near_cuts(view, lender, points)[: limit - end]
            _copy_moved(points, lender.first_point, chosen, view.t - lender.t, guides, end)
            end += _keep_unseen(view, points, end, len(chosen))
    return int(end - view.first_point)


@leaf
def _anyone_sees(views: Records, t: float, x: float, y: float, z: float) -> bool:
    for index in range(len(views)):
        if is_fresh(views[index], t) and sees(views[index], x, y, z):
            return True
    return False


@leaf
def _move_to_centre(view: Record, head: Record) -> None:
    """Seen aslant, a head shows only its nearer side."""
    share = view.head_lead / max(view.position[2] - head.height, 0.5)
    head.x += share * (head.x - view.position[0])
    head.y += share * (head.y - view.position[1])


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
            if not is_pieced:
                _move_to_centre(view, head)
            heads[kept] = head
            kept += 1
    return heads[:kept]
