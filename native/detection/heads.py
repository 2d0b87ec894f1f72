"""Candidates for heads: examining a place, and keeping one for each body."""

import math
from typing import NamedTuple

import numpy as np

from native.arrays import Depth, Record, Records
from native.compiling import leaf, step
from native.detection.foreground import Background, Points
from native.detection.head_score import CLEAR, OBVIOUS, SURE, Units, judge
from native.detection.patch import Patch, Place, cut_patch, middle_of_top
from native.detection.views import clearance

HEAD = np.dtype(
    [
        ("x", np.float32),
        ("y", np.float32),
        ("height", np.float32),
        ("head_score", np.float32),
        ("error", np.float32),  # metres, along each axis
        ("sensor", np.int32),
        ("is_broad", np.bool_),  # wider than a hand or a smeared edge
        ("is_predicted", np.bool_),  # found where a track was expected, and not at a summit
        ("cut", np.bool_),  # at the edge of the view
        ("is_whole", np.bool_),  # all of it is in view
        ("is_highest", np.bool_),  # these three are of what is round it, and not always known
        ("is_grounded", np.bool_),  # something shows beneath its shoulders, unlike a balloon
        ("is_long", np.bool_),  # as someone lying is, and a bag is not
    ],
    align=True,
)

LYING_HEIGHT = 0.55
CROWN = 0.105  # above a head's centre

_PLAUSIBLE = CLEAR - 2.5  # above this, the network's idea of the place is taken
_SECOND_LOOK, _UNSETTLED_DOUBT = 0.065, 1.5  # after a longer step; and if that is long too
_PART_ERROR, _PART_CLEARANCE, _LYING_SLACK = 0.06, 0.08, 0.11
_SAME_PLACE, _SHOULDER_REACH, _CLOSEST_HEADS, _BODY_REACH = 0.12, 0.24, 0.19, 0.27
_WHOLE_CLEARANCE = 0.115
_SPECK, _BROAD, _WIDE = 0.007, 0.028, 0.13  # square metres
_HANDS_ABOVE_HEAD, _IN_LINE = 0.3, 0.55
# Round a top: within what anything higher counts, and between what a long body shows.
_AROUND, _LONG = 0.5, (0.55, 0.9)
# A trunk shows within the first distance, from the second beneath the top, over the third.
_BENEATH, _SHOULDERS, _TRUNK = 0.38, 0.36, 0.55


class Examiner(NamedTuple):
    """One frame, and memory that each candidate uses in its turn."""

    depth: Depth
    background: Background
    patch: Patch
    units: Units


@leaf
def examine(view: Record, work: Examiner, place: Place, is_predicted: bool, head: Record) -> bool:
    """Describe the head near that centre, or else the top there. Returns whether there is one."""
    (depth, background, patch, units), (x, y, z) = work, place
    for looks_left in range(1, -1, -1):
        cut_patch(view, depth, background, (x, y, z), patch)
        head.head_score, is_near, (dx, dy, dz), head.error = judge(patch, units)
        is_far = dx * dx + dy * dy + dz * dz > _SECOND_LOOK**2
        # Much of a lying body looks a little like a head, which would lead its track along it.
        is_doubted = z < LYING_HEIGHT - CROWN and head.head_score < OBVIOUS
        if is_doubted or not (looks_left and is_far and is_near):
            break
        x, y, z = x + dx, y + dy, z + dz
    head.head_score -= _UNSETTLED_DOUBT * is_far
    margin, area = 0.0, _BROAD
    is_shapeless = is_doubted or (head.head_score <= _PLAUSIBLE and (is_far or not is_near))
    if is_shapeless or (head.head_score < SURE and middle_of_top(patch)[1] > _WIDE):
        (dx, dy, top), area = middle_of_top(patch)
        for _ in range(2 * (area > _WIDE and z > LYING_HEIGHT)):  # a patch shows only part of it
            x, y = x + 1.5 * dx, y + 1.5 * dy
            cut_patch(view, depth, background, (x, y, z), patch)
            (dx, dy, top), area = middle_of_top(patch)
        dz, head.error, margin = top - CROWN, _PART_ERROR, _PART_CLEARANCE
        if is_predicted and z + top < LYING_HEIGHT:
            # A lying body has no summit to settle on, so move only as far as keeps to it.
            pull = max(0.0, 1 - _LYING_SLACK / (math.hypot(dx, dy) + 1e-9))
            dx, dy = pull * dx, pull * dy
    head.x, head.y, head.height = x + dx, y + dy, z + dz + CROWN
    head.is_predicted = is_predicted
    head.cut = clearance(view, x + dx, y + dy, z + dz + margin) < margin
    head.is_highest, head.is_grounded, head.is_long = True, False, True
    head.is_whole = clearance(view, x + dx, y + dy, z + dz) > _WHOLE_CLEARANCE
    head.is_broad = area >= _BROAD
    return bool(area > _SPECK)


@leaf
def _is_in_line(view: Record, head: Record, x: float, y: float, height: float) -> bool:
    """Noise and smeared edges give readings before and behind a head, on the same ray."""
    dx, dy, dz, eye = x - head.x, y - head.y, height - head.height, view.position
    ray_x, ray_y, ray_z = head.x - eye[0], head.y - eye[1], head.height - eye[2]
    along2 = (dx * ray_x + dy * ray_y + dz * ray_z) ** 2 / (ray_x**2 + ray_y**2 + ray_z**2)
    return bool(along2 < _IN_LINE**2 and dx * dx + dy * dy + dz * dz - along2 < _SAME_PLACE**2)


@leaf
def is_explained(view: Record, found: Records, x: float, y: float, height: float) -> bool:
    """Whether a place has been examined already, or is on a clear head's shoulders."""
    is_known = False
    for index in range(len(found)):
        head = found[index]
        distance2, above = (head.x - x) ** 2 + (head.y - y) ** 2, height - head.height
        is_same = (distance2 < _SAME_PLACE**2) & (above > -_SAME_PLACE)
        is_shoulder = (distance2 < _SHOULDER_REACH**2) & (head.head_score > CLEAR + 1)
        is_known |= (is_same | is_shoulder) & (above < _SAME_PLACE)
        if distance2 < _IN_LINE**2 and head.head_score > CLEAR and above < 0:
            is_known |= _is_in_line(view, head, x, y, height)
    return is_known


@leaf
def _is_part_of(view: Record, part: Record, head: Record) -> bool:
    """Whether a candidate is the same as a better one, or its shoulder, back or hand."""
    distance2 = (part.x - head.x) ** 2 + (part.y - head.y) ** 2
    if distance2 > _BODY_REACH**2 or (distance2 > _CLOSEST_HEADS**2 and part.head_score > CLEAR):
        return _is_in_line(view, head, part.x, part.y, part.height)
    return bool(head.head_score > CLEAR or head.height - part.height < _HANDS_ABOVE_HEAD)


@leaf
def _merit(head: Record) -> float:
    """Heads go first, by their shape. Of mere parts, the highest is nearest the head."""
    if head.head_score > _PLAUSIBLE:
        return float(100 + head.head_score)
    return float(head.height + 0.2 * head.is_predicted)


@step
def one_per_body(view: Record, candidates: Records) -> Records:
    is_kept = np.ones(len(candidates), np.bool_)
    for one in range(len(candidates)):
        for other in range(one):
            first, second = candidates[other], candidates[one]
            if abs(first.x - second.x) < _IN_LINE and is_kept[other] and is_kept[one]:
                if _merit(first) >= _merit(second):
                    is_kept[one] = not _is_part_of(view, second, first)
                else:
                    is_kept[other] = not _is_part_of(view, first, second)
    heads, count = np.empty(is_kept.sum(), HEAD), 0
    for one in range(len(candidates)):
        if is_kept[one]:
            heads[count] = candidates[one]
            count += 1
    return heads


@leaf
def describe_surroundings(head: Record, points: Points, first: int, count: int) -> None:
    xs, ys, zs = points[0, first:], points[1, first:], points[2, first:]
    x, y, above = head.x, head.y, head.height + np.float32(_SAME_PLACE)
    hips, higher, lower, far = head.height - np.float32(_SHOULDERS), 0, 0, 0
    for index in range(count):
        dx, dy = xs[index] - x, ys[index] - y
        distance2 = dx * dx + dy * dy
        is_around = distance2 < np.float32(_AROUND**2)
        higher += is_around & (zs[index] > above)
        is_trunk = (hips - np.float32(_TRUNK) < zs[index]) & (zs[index] < hips)
        lower += is_trunk & (distance2 < np.float32(_BENEATH**2))
        far += (np.float32(_LONG[0] ** 2) < distance2) & (distance2 < np.float32(_LONG[1] ** 2))
    head.is_highest, head.is_grounded, head.is_long = higher < 2, lower > 1, far > 1


@leaf
def move_toward(view: Record, head: Record) -> None:
    eye = view.position
    dx, dy, dz = eye[0] - head.x, eye[1] - head.y, eye[2] - head.height
    share = view.lead / math.sqrt(dx * dx + dy * dy + dz * dz)
    head.x += share * dx
    head.y += share * dy
