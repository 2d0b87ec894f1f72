"""One depth frame to heads in the room.

Each frame is examined where tracks are expected. All of it is searched only some 10 times a second,
which is enough to find newcomers, and at once when someone is not where they were expected.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from native.arrays import Depth, Floats, Record, Records
from native.compiling import kernel, leaf, step
from native.detection.foreground import Background, Points, is_masked, search
from native.detection.head_score import CLEAR, OBVIOUS, new_units
from native.detection.heads import (
    CROWN,
    HEAD,
    Examiner,
    describe_surroundings,
    examine,
    is_explained,
    move_toward,
    one_per_body,
)
from native.detection.patch import SAMPLES, SETTINGS, cut_patch, new_patch
from native.detection.views import clearance

BELOW_SUMMIT = 0.05  # where a head's centre is first looked for

_SEARCH_SECONDS, _URGENT_SECONDS = 0.09, 0.025
_MOST_CANDIDATES = 512
_NEARLY_IN_VIEW, _BENEATH = 0.08, 0.12


class Rig(NamedTuple):
    """What all sensors share."""

    views: Records  # VIEW
    masks: Floats  # each one's lowest and highest corner
    points: Points  # every sensor's foreground, at its last search


@leaf
def _examine_predictions(
    view: Record, work: Examiner, predictions: Records, found: Records
) -> tuple[int, bool]:
    """Returns how many candidates they give, and whether anyone was missed."""
    count, is_missed = 0, False
    for index in range(len(predictions)):
        track = predictions[index]
        x, y, z = float(track.x), float(track.y), track.height - CROWN
        inside = clearance(view, x, y, z)
        if track.is_expected and inside > -_NEARLY_IN_VIEW:
            head = found[count]
            is_there = examine(view, work, (x, y, z), True, head)
            is_own = head.head_score > CLEAR and not is_explained(
                view, found[:count], head.x, head.y, head.height
            )
            is_missed |= track.is_wanted and inside > 0 and not is_own
            count += is_there
    return count, is_missed


@leaf
def _top_beneath(view: Record, points: Points, track: Record) -> float:
    """Someone who has dropped to the floor has no summit."""
    top = 0.0
    for at in range(view.first_point, view.first_point + view.point_count):
        is_near = (points[0, at] - track.x) ** 2 + (points[1, at] - track.y) ** 2 < _BENEATH**2
        top = max(top, points[2, at] * (is_near & (points[2, at] < track.height)))
    return top


@step
def _examine_summits(
    rig: Rig, view: Record, work: Examiner, predictions: Records, found: Records, count: int
) -> int:
    """Highest first, so that a head spares its shoulders the trouble. Returns the new count."""
    summits = search(view, work.depth, work.background, rig.masks, rig.points)
    order = np.argsort(-summits[2])
    for index in range(len(order) + len(predictions)):
        is_predicted = index >= len(order)
        if is_predicted:
            track = predictions[index - len(order)]
            x, y = float(track.x), float(track.y)
            if not track.is_wanted or is_explained(view, found[:count], x, y, track.height):
                continue
            top = _top_beneath(view, rig.points, track)
        else:
            at = order[index]
            x, y, top = float(summits[0, at]), float(summits[1, at]), float(summits[2, at])
        if top and count < len(found) and not is_explained(view, found[:count], x, y, top):
            count += examine(view, work, (x, y, top - BELOW_SUMMIT), is_predicted, found[count])
    return count


@kernel
def detect_heads(
    rig: Rig, background: Background, sensor: int, t: float, depth: Depth, predictions: Records
) -> Records:
    view = rig.views[sensor]
    unsearched = abs(t - view.searched_at)
    if 0 < t - view.t < 0.5:
        view.period += 0.3 * (t - view.t - view.period)
    view.t = t
    work = Examiner(depth, background, new_patch(), new_units())
    found = np.empty(_MOST_CANDIDATES, HEAD)
    count, is_missed = _examine_predictions(view, work, predictions, found)
    if unsearched > (_URGENT_SECONDS if is_missed else _SEARCH_SECONDS - view.period / 2):
        count = _examine_summits(rig, view, work, predictions, found, count)
    kept = 0
    for index in range(count):
        found[kept] = found[index]
        kept += not is_masked(rig.masks, found[kept].x, found[kept].y)
    heads = one_per_body(view, found[:kept])
    for index in range(len(heads)):
        heads[index].sensor = sensor
        move_toward(view, heads[index])
        if view.searched_at == t or heads[index].head_score < OBVIOUS:
            describe_surroundings(heads[index], rig.points, view.first_point, view.point_count)
    return heads


@kernel
def summits_in(rig: Rig, background: Background, depth: Depth) -> Points:
    """Of the first sensor's frame. The network is fitted with this and the next."""
    return search(rig.views[0], depth, background, rig.masks, rig.points)


@kernel
def patches_at(
    rig: Rig, background: Background, depth: Depth, places: Floats
) -> tuple[NDArray[np.float32], NDArray[np.float32], NDArray[np.float32]]:
    """The levels, the setting and the axes of each."""
    patch, count = new_patch(), len(places)
    levels = np.empty((count, SAMPLES), np.float32)
    settings = np.empty((count, SETTINGS), np.float32)
    axes = np.empty((count, 3, 3), np.float32)
    for at in range(count):
        place = places[at, 0], places[at, 1], places[at, 2]
        cut_patch(rig.views[0], depth, background, place, patch)
        for sample in range(SAMPLES):
            levels[at, sample] = patch.levels[sample]
        for one in range(SETTINGS):
            settings[at, one] = patch.setting[one]
        for one in range(9):
            axes[at, one // 3, one % 3] = patch.axes[one // 3, one % 3]
    return levels, settings, axes
