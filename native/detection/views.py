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
        (
            "lead",
            np.float32,
        ),  # metres from a head's centre toward the sensor, to where it is placed
        ("stride", np.int32),  # pixels from one sample to the next. No other pixel is read
        ("search_step", np.int32),  # samples from one that is searched to the next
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


Rays = tuple[Any, Any, Any]
"""For x, y and z: the sensor's place, the first ray, and its change with each row and column."""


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
def rays_of(view: Record) -> Rays:
    return _ray_terms(view, 0), _ray_terms(view, 1), _ray_terms(view, 2)


@leaf
def _ray_terms(view: Record, axis: int) -> tuple[Any, Any, Any, Any]:
    right, down = view.axes[0, axis] / view.focal[0], view.axes[1, axis] / view.focal[1]
    corner, stride = (
        view.axes[2, axis] - view.centre[0] * right - view.centre[1] * down,
        np.float32(view.stride),
    )
    return view.position[axis], corner, down * stride, right * stride


@leaf
def unproject(rays: Rays, row: Any, column: Any, depth: Any) -> tuple[Any, Any, Any]:
    """A sample's place in the room."""
    (x, y, z), down, right = rays, np.float32(row), np.float32(column)
    return (
        x[0] + depth * (x[1] + down * x[2] + right * x[3]),
        y[0] + depth * (y[1] + down * y[2] + right * y[3]),
        z[0] + depth * (z[1] + down * z[2] + right * z[3]),
    )
