"""A sensor's height and tilt, from the floor in its picture."""

import numpy as np
from scipy.spatial.transform import Rotation

from appliance.camera import Camera, Floats
from appliance.errors import UserError
from appliance.frames import Depth
from appliance.site import Sensor

_TRIALS = 400
_STEEPEST = np.radians(40)
_HEIGHTS = (1.5, 10.0)
_LEAST_SHARE = 0.08  # of the picture


def sensor_above_floor(depth: Depth) -> Sensor:
    """A Kinect v1 above the origin, posed so that the floor in this picture is level."""
    level = Sensor(name="sensor", position=(0.0, 0.0, _HEIGHTS[0]))
    stride = max(1, depth.shape[1] // 64)
    metres = depth[::stride, ::stride] / 1000
    points = (Camera.of(level, (depth.shape[0], depth.shape[1])).rays(stride) * metres[..., None])[
        metres > 0
    ]
    plane = _lowest_broad_plane(points, max(3, round(_LEAST_SHARE * metres.size)))
    if plane is None:
        raise UserError(
            "no floor is in view. Use a picture taken from above, from 1.5 to 10 m, "
            "or give the sensor's pose with --site."
        )
    up, height = plane
    turn, _ = Rotation.align_vectors([[0, 0, 1]], [up])
    rotation = turn.as_euler("xyz", degrees=True).tolist()
    return Sensor(name=level.name, position=(0.0, 0.0, height), rotation=rotation)


def _lowest_broad_plane(points: Floats, fewest: int) -> tuple[Floats, float] | None:
    """By RANSAC. Nothing lies beneath a floor, which tells it from a table or a row of heads."""
    if len(points) < fewest:
        return None
    a, b, c = points[np.random.default_rng(0).integers(len(points), size=(3, _TRIALS))]
    normals = np.cross(b - a, c - a)
    normals /= np.copysign(np.linalg.norm(normals, axis=1) + 1e-12, normals[:, 2])[:, None]
    tolerance = 0.02 + 0.003 * points[:, 2] ** 2
    above = (normals @ points.T - (normals * a).sum(axis=1, keepdims=True)) / tolerance
    support = (np.abs(above) < 1).sum(axis=1)
    plausible = (normals[:, 2] > np.cos(_STEEPEST)) & (support >= fewest)
    if not plausible.any():
        return None
    on_plane = (
        np.abs(above[plausible][(support - 3 * (above < -3).sum(axis=1))[plausible].argmax()]) < 1
    )
    for _ in range(3):
        middle = points[on_plane].mean(axis=0)
        up = np.linalg.svd(points[on_plane] - middle, full_matrices=False)[2][2]
        up *= np.sign(up[2])
        on_plane = np.abs((points - middle) @ up) < tolerance
    height = float(-middle @ up)
    return (up, height) if _HEIGHTS[0] <= height <= _HEIGHTS[1] else None
