"""What each sensor can see, the state of its newest frame, and what is expected in it."""

from typing import Any

import numpy as np

from native.arrays import Record
from native.compiling import leaf

VIEW = np.dtype(
    [
        ("position", np.float32, 3),
        ("axes", np.float32, (3, 3)),  # rows: image right, image down, optical axis
        ("focal", np.float32, 2),
        ("centre", np.float32, 2),
        ("window", np.float32, 4),  # left, right, top and bottom of the view at unit depth
        ("head_lead", np.float32),  # from what is seen of a head to its centre, along the axis
        ("stride", np.int32),  # pixels from one sample to the next
        ("first_point", np.int32),  # where this sensor's points lie in the shared array
        ("capacity", np.int32),
        ("point_count", np.int32),
        ("cuts", np.float32, (32, 2)),  # places where the view's edge cuts through a body
        ("cut_count", np.int32),
        ("t", np.float64),
        ("period", np.float64),
    ],
    align=True,
)

# Where a tracked head is expected, how it moves, and how far a person's body may reach from it.
PREDICTION = np.dtype([(name, np.float32) for name in ("x", "y", "vx", "vy", "height", "reach")])


@leaf
def sees(view: Record, x: Any, y: Any, z: Any) -> bool:
    dx, dy, dz = x - view.position[0], y - view.position[1], z - view.position[2]
    right = view.axes[0, 0] * dx + view.axes[0, 1] * dy + view.axes[0, 2] * dz
    down = view.axes[1, 0] * dx + view.axes[1, 1] * dy + view.axes[1, 2] * dz
    depth = view.axes[2, 0] * dx + view.axes[2, 1] * dy + view.axes[2, 2] * dz
    return bool(
        (view.window[0] * depth <= right)
        & (right <= view.window[1] * depth)
        & (view.window[2] * depth <= down)
        & (down <= view.window[3] * depth)
    )


@leaf
def is_fresh(view: Record, t: float) -> bool:
    """Whether the sensor's newest frame can still stand for time t."""
    return bool(abs(t - view.t) < min(1.5 * view.period, 0.12))
