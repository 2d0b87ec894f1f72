"""One depth frame to updated tracks. It is a single call, since each costs a microsecond."""

import numpy as np
from numpy.typing import NDArray

from native.compiling import Records, kernel
from native.detection.detect import detect_heads
from native.detection.foreground import Image, Points
from native.tracking.association import pairing_costs, plain_pairs
from native.tracking.lifecycle import expect, take_heads


@kernel
def follow(
    tracks: Records,
    tally: NDArray[np.int64],
    views: Records,
    sensor: int,
    t: float,
    depth: Image,
    limits: Image,
    readable: NDArray[np.bool_],
    warp: NDArray[np.float32],
    masks: NDArray[np.float64],
    points: Points,
) -> tuple[Records, NDArray[np.float64] | None]:
    """Returns the heads. If tracks vie for one, none is taken yet, and the costs come too."""
    guides = expect(tracks, tally, t)
    heads = detect_heads(views, sensor, t, depth, limits, readable, warp, masks, points, guides)
    costs = pairing_costs(tracks, guides, heads, views, sensor)
    rows, columns, is_contested = plain_pairs(costs)
    if not is_contested:
        take_heads(tracks, tally, heads, costs, rows, columns, views, sensor)
    return heads, costs if is_contested else None
