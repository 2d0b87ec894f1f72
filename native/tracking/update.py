"""One depth frame to updated tracks. It is a single call, since each costs a microsecond."""

import numpy as np
from numpy.typing import NDArray

from native.arrays import Depth, Records
from native.compiling import kernel
from native.detection.detect import detect_heads
from native.detection.foreground import Points
from native.tracking.association import association_costs, plain_pairs
from native.tracking.lifecycle import predict, take_heads


@kernel
def update_tracks(
    tracks: Records,
    counters: NDArray[np.int64],
    views: Records,
    sensor: int,
    t: float,
    depth: Depth,
    limits: Depth,
    readable: NDArray[np.bool_],
    warp: NDArray[np.float32],
    masks: NDArray[np.float64],
    points: Points,
) -> tuple[Records, NDArray[np.float64] | None]:
    """Returns the heads. If tracks vie for one, none is taken yet, and the costs come too."""
    predictions = predict(tracks, counters, t)
    heads = detect_heads(
        views, sensor, t, depth, limits, readable, warp, masks, points, predictions
    )
    costs = association_costs(tracks, predictions, heads, views, sensor)
    rows, columns, is_contested = plain_pairs(costs)
    if not is_contested:
        take_heads(tracks, counters, heads, costs, rows, columns, views, sensor)
    return heads, costs if is_contested else None
