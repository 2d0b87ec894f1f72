"""One depth frame to heads in the room."""

import numpy as np
from numpy.typing import NDArray

from native.arrays import Depth, Records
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
from native.detection.heads import HEAD, find_heads
from native.detection.heightmap import build_height_map
from native.detection.holes import fill_hair, find_holes, mend_holes
from native.detection.seams import Predictions, borrow_points, keep_own_heads


@kernel
def detect_heads(
    views: Records,
    sensor: int,
    t: float,
    depth: Depth,
    limits: Depth,
    readable: NDArray[np.bool_],
    warp: NDArray[np.float32],
    masks: NDArray[np.float64],
    points: Points,
    predictions: Predictions,
) -> Records:
    """`points` holds every sensor's newest foreground; this frame's replaces its sensor's."""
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
    return keep_own_heads(views, sensor, find_heads(cells, patches, predictions))
