"""One depth frame to heads in the room."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from native.arrays import Depth, Flags, Floats, Records
from native.compiling import kernel
from native.detection.foreground import (
    Points,
    busy_segments,
    drop_masked,
    gather,
    note_cuts,
    read_segments,
    unproject,
    unwarp,
)
from native.detection.heads import HEAD, find_candidates, find_heads
from native.detection.heightmap import build_height_map
from native.detection.holes import fill_hair, find_holes, mend_holes
from native.detection.seams import borrow_points, keep_own_heads
from native.detection.settling import Changes


class Rig(NamedTuple):
    """What all sensors share."""

    views: Records  # VIEW
    masks: Floats  # each one's lowest and highest corner
    points: Points  # every sensor's newest foreground


class Background(NamedTuple):
    """One sensor's empty room, for each sample."""

    limits: Depth  # up to which a reading is foreground
    readable: Flags  # whether the room gives a reading there
    warp: NDArray[np.float32]
    changes: Changes  # only a tracker lets these settle, since it knows where people are


@kernel
def detect_heads(
    rig: Rig, background: Background, sensor: int, t: float, depth: Depth, predictions: Records
) -> Records:
    """This frame's foreground replaces its sensor's in the rig."""
    (views, masks, points), (limits, readable, warp, _) = rig, background
    view = views[sensor]
    if 0 < t - view.t < 0.5:
        view.period += 0.3 * (t - view.t - view.period)
    view.t = t
    busy = busy_segments(view, depth, limits)
    samples = read_segments(view, depth, busy)
    holes = find_holes(samples, readable, busy)
    found = np.empty((3, 2 * len(samples)), np.uint16)
    count = gather(samples, limits, busy, found)
    count = mend_holes(view, depth, limits, holes, found, count)
    count = fill_hair(view, depth, limits, readable, holes, found, count)
    unwarp(found, count, warp)
    unproject(view, found, count, points)
    drop_masked(view, masks, points)
    note_cuts(view, found, len(limits), points)
    if count == 0:
        return np.empty(0, HEAD)
    fused = borrow_points(views, sensor, points, predictions)
    cells, patches = build_height_map(points, view.first_point, fused)
    return keep_own_heads(views, sensor, find_heads(cells, patches, predictions, view))


@kernel
def every_candidate(rig: Rig, sensor: int, predictions: Records) -> Records:
    """In the sensor's newest frame, whatever their scores. The score is fitted on these."""
    view = rig.views[sensor]
    if not view.point_count:
        return np.empty(0, HEAD)
    cells, patches = build_height_map(rig.points, view.first_point, view.point_count)
    return find_candidates(cells, patches, predictions, view, np.inf)
