"""One depth frame to heads in the room."""

import numpy as np
from numpy.typing import NDArray

from native.compiling import Records, kernel
from native.foreground import Image, Points, extract_points
from native.heads import HEAD, find_heads
from native.heightmap import build_height_map
from native.seams import Guides, borrow_points, keep_own_heads


@kernel
def detect_heads(
    views: Records,
    sensor: int,
    t: float,
    depth: Image,
    limits: Image,
    readable: NDArray[np.bool_],
    points: Points,
    guides: Guides,
) -> Records:
    """`points` holds every sensor's newest foreground; this frame's replaces its sensor's."""
    view = views[sensor]
    if 0 < t - view.t < 0.5:
        view.period += 0.3 * (t - view.t - view.period)
    view.t = t
    own = points[view.first_point :]
    extract_points(view, depth, limits, readable, own)
    if view.point_count == 0:
        return np.empty(0, HEAD)
    cells, patches = build_height_map(own[: borrow_points(views, sensor, points, guides)])
    return keep_own_heads(views, sensor, find_heads(cells, patches, guides))
