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
        ("stride", np.int32),  # pixels from one sample to the next. No other pixel is read
        ("first_point", np.int32),  # where this sensor's points lie in the shared array
        ("point_count", np.int32),
        ("t", np.float64),
        ("searched_at", np.float64),  # when its points were found
        ("period", np.float64),
    ],
    align=True,
)

PREDICTION = np.dtype(
    [
        ("x", np.float32),
        ("y", np.float32),
        ("height", np.float32),
        ("reach", np.float32),  # of a person's body from there, and 0 for a thing
        ("is_expected", np.bool_),  # or else it has been lost for a while
        ("is_wanted", np.bool_),  # a person whom no other sensor has just seen
    ],
    align=True,
)


@leaf
def turned(view: Record, x: Any, y: Any, z: Any) -> tuple[Any, Any, Any]:
    """A direction in the room as right, down and depth."""
    axes = view.axes
    return (
        axes[0, 0] * x + axes[0, 1] * y + axes[0, 2] * z,
        axes[1, 0] * x + axes[1, 1] * y + axes[1, 2] * z,
        axes[2, 0] * x + axes[2, 1] * y + axes[2, 2] * z,
    )


@leaf
def clearance(view: Record, x: Any, y: Any, z: Any) -> float:
    """How many metres inside the view a point is; negative outside."""
    eye, window = view.position, view.window
    right, down, depth = turned(view, x - eye[0], y - eye[1], z - eye[2])
    across = min(right - window[0] * depth, window[1] * depth - right)
    return float(min(across, down - window[2] * depth, window[3] * depth - down))


@leaf
def unproject(view: Record, row: int, column: int, depth: Any) -> tuple[Any, Any, Any]:
    """A sample's place in the room."""
    right = (np.float32(column * view.stride) - view.centre[0]) / view.focal[0]
    down = (np.float32(row * view.stride) - view.centre[1]) / view.focal[1]
    eye, axes = view.position, view.axes
    return (
        eye[0] + depth * (right * axes[0, 0] + down * axes[1, 0] + axes[2, 0]),
        eye[1] + depth * (right * axes[0, 1] + down * axes[1, 1] + axes[2, 1]),
        eye[2] + depth * (right * axes[0, 2] + down * axes[1, 2] + axes[2, 2]),
    )
