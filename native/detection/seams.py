"""Where views meet: one sensor's frame is completed from its neighbours' newest frames."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from native.arrays import Record, Records
from native.compiling import leaf, step
from native.detection.foreground import Points
from native.detection.marks import list_marked
from native.detection.views import is_fresh, sees

_BORROWED_REACH = 0.36  # beyond a cut, for the rest of a head and its shoulders
_BORROWED_ABOVE = 0.5
_BODY_REACH = 0.7
_FINENESS, _MOVER_BITS = 10_000, 12  # steps in a square metre; room for every track
_HEAD_CENTRE_DEPTH = 0.1
_PIECED_DOUBT = 1.0  # two views' halves of an arm can look like a head
_WHOLE_HEAD = 0.055  # a head is judged only if this much round its centre is in view


class _Work(NamedTuple):
    """Memory that each lender uses in its turn."""

    marks: NDArray[np.uint8]
    numbers: NDArray[np.uint32]
    movers: NDArray[np.float32]  # x, y, vx and vy: of no track, and then of those near a cut


@leaf
def _is_at_seam(view: Record, x: np.float32, y: np.float32) -> bool:
    """Whether a track there may own a borrowed point."""
    is_near = False
    for cut in range(view.cut_count):
        dx, dy = x - view.cuts[cut, 0], y - view.cuts[cut, 1]
        is_near |= dx * dx + dy * dy < np.float32((_BORROWED_REACH + _BODY_REACH) ** 2)
    return is_near


@step
def _movers(view: Record, predictions: Records) -> NDArray[np.float32]:
    movers, count = np.zeros((len(predictions) + 1, 4), np.float32), 1
    for index in range(len(predictions)):
        track = predictions[index]
        movers[count, 0], movers[count, 1] = track.x, track.y
        movers[count, 2], movers[count, 3] = track.vx, track.vy
        count += _is_at_seam(view, track.x, track.y)
    return movers[:count]


@leaf
def _sees_a_cut(lender: Record, view: Record) -> bool:
    for cut in range(view.cut_count):
        if sees(lender, view.cuts[cut, 0], view.cuts[cut, 1], np.float32(_BORROWED_ABOVE)):
            return True
    return False


@leaf
def _near_cuts(view: Record, lender: Record, points: Points, work: _Work) -> int:
    """List the lender's points round the places where the view cuts a body. Returns how many."""
    first, marks = lender.first_point, work.marks[: (lender.point_count + 7) // 8 * 8]
    xs, ys, zs = points[0, first:], points[1, first:], points[2, first:]
    for index in range(len(marks)):
        marks[index] = 0
    for cut in range(view.cut_count):
        x, y = view.cuts[cut, 0], view.cuts[cut, 1]
        if sees(lender, x, y, np.float32(_BORROWED_ABOVE)):
            for index in range(lender.point_count):
                dx, dy = xs[index] - x, ys[index] - y
                is_near = dx * dx + dy * dy < np.float32(_BORROWED_REACH**2)
                marks[index] |= is_near & (zs[index] > np.float32(_BORROWED_ABOVE))
    return list_marked(marks, work.numbers)


@leaf
def _copy(points: Points, first: int, chosen: NDArray[np.uint32], to: int) -> None:
    for index in range(len(chosen)):
        at, copy = np.uintp(first + chosen[index]), np.uintp(to + index)
        for axis in range(3):
            points[axis, copy] = points[axis, at]


@leaf
def _move(points: Points, first: int, count: int, age: np.float32, work: _Work) -> None:
    """Each point moves with the track that is nearest to it."""
    xs, ys, nearest, movers = points[0, first:], points[1, first:], work.numbers, work.movers
    # With the distance in the high bits and the mover in the low, a minimum needs no branch.
    for index in range(count):
        nearest[index] = int(_BODY_REACH**2 * _FINENESS) << _MOVER_BITS
    for mover in range(1, len(movers)):
        x, y = movers[mover, 0], movers[mover, 1]
        for index in range(count):
            dx, dy = xs[index] - x, ys[index] - y
            distance = np.int32(min(dx * dx + dy * dy, np.float32(1)) * np.float32(_FINENESS))
            nearest[index] = min(nearest[index], np.uint32(distance << _MOVER_BITS | mover))
    for index in range(count):
        owner = np.uintp(nearest[index] & (2**_MOVER_BITS - 1))
        xs[index] += age * movers[owner, 2]
        ys[index] += age * movers[owner, 3]


@leaf
def _keep_unseen(view: Record, points: Points, first: int, count: int, work: _Work) -> int:
    """Close up those of the points that lie outside the view. Returns how many."""
    xs, ys, zs = points[0, first:], points[1, first:], points[2, first:]
    is_unseen, kept = work.numbers, np.uintp(0)
    for index in range(count):
        is_unseen[index] = not sees(view, xs[index], ys[index], zs[index])
    for index in range(count):
        xs[kept], ys[kept], zs[kept] = xs[index], ys[index], zs[index]
        kept += np.uintp(is_unseen[index])
    return int(np.intp(kept))


@leaf
def _borrow(views: Records, sensor: int, points: Points, work: _Work) -> int:
    view = views[sensor]
    end, limit = view.first_point + view.point_count, view.first_point + view.capacity
    for other in range(len(views)):
        lender = views[other]
        if other != sensor and is_fresh(lender, view.t) and _sees_a_cut(lender, view):
            count = min(_near_cuts(view, lender, points, work), limit - end)
            _copy(points, lender.first_point, work.numbers[:count], end)
            _move(points, end, count, np.float32(view.t - lender.t), work)
            end += _keep_unseen(view, points, end, count, work)
    return int(end - view.first_point)


@step
def borrow_points(views: Records, sensor: int, points: Points, predictions: Records) -> int:
    """Append what neighbours see beyond this sensor's cuts, moved on to this frame's time.

    Returns the number of points, own and borrowed.
    """
    view, most = views[sensor], 0
    if not view.cut_count:
        return int(view.point_count)
    for other in range(len(views)):
        most = max(most, views[other].point_count + 8)
    work = _Work(np.empty(most, np.uint8), np.empty(most, np.uint32), _movers(view, predictions))
    return _borrow(views, sensor, points, work)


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
        head.head_score = min(
            head.head_score - _PIECED_DOUBT * is_pieced, 0.0 if head.cut else np.inf
        )
        if sees(view, head.x, head.y, z) or not _anyone_sees(views, view.t, head.x, head.y, z):
            if not is_pieced:
                _move_to_centre(view, head)
            heads[kept] = head
            kept += 1
    return heads[:kept]
