"""The floor in a sensor's picture: its height and tilt, and the sensor's own warp."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from appliance.model.errors import UserError
from appliance.model.sensors import SensorModel
from appliance.site.camera import Camera
from appliance.site.schema import MAX_TILT_DEGREES, Sensor
from native.arrays import Depth, Floats

_TRIALS = 400
# Which way is up, as a sensor at rotation (0, 0, 0) would have it, and by how much it may be off.
# A wall is as flat as a floor, so a steep sensor is taken to hang the right way up unless told.
_UNTOLD_UPS = (((0.0, 0.0, 1.0), 40), ((0.0, 0.82, 0.57), 22))
_TOLD_DEGREES = 25
_HEIGHTS = (1.5, 10.0)
_OVERHEAD, _MOST_OVERHEAD = 2.7, 0.25  # metres that nobody reaches; the share that walls may fill
_MIRRORED = 2.2  # metres beneath a plane, from where a reading is a reflection of the ceiling
_LEAST_SHARE = 0.08  # of the picture
_BOWL_DOUBT = 3e-3  # keeps a small patch of floor from being taken for the side of a bowl
_WARP_BLUR = 0.008  # radians; finer than this is mostly noise
_NEAREST_FLOOR, _FARTHEST_FLOOR = 0.6, 1.3  # as shares of the depth that it should have
_AT_ORIGIN = Sensor(name="sensor", position=(0.0, 0.0, _HEIGHTS[0]))


class FloorFit(NamedTuple):
    sensor: Sensor  # at the height and tilt that make it level
    share: float  # of the picture
    roughness: float  # metres, RMS: mostly the sensor's warp


def sensor_above_floor(depth: Depth, sensor: Sensor = _AT_ORIGIN) -> Sensor:
    """Posed so that the floor in this picture is level."""
    if floor := find_floor(depth, sensor):
        camera = Camera.of(floor.sensor, depth.shape[:2])
        is_overhead = depth[::4, ::4] < 1000 * camera.depth_at_height(_OVERHEAD, 4)
        if is_overhead[depth[::4, ::4] > 0].mean() < _MOST_OVERHEAD:
            return floor.sensor
    raise UserError(
        "no floor is in view. Use a picture in millimetres, taken from above from 1.5 to 10 m, "
        "or give the sensor's pose with --site."
    )


def require_millimetres(camera: Camera, depth: Depth, source: object) -> None:
    """Refuses a picture that lies beneath the floor, or that is all far too near."""
    readings, floor = depth[::4, ::4] / 1000, camera.depth_at_height(0.0, 4)
    shares = (readings / floor)[readings > 0]
    if not len(shares):
        return
    usual, farthest = np.quantile(shares, [0.5, 0.98])
    # A floor that gives no reading leaves only people, who are near too but fill little of it.
    is_near = farthest < _NEAREST_FLOOR and len(shares) > readings.size / 2
    if usual > _FARTHEST_FLOOR or is_near:
        height = camera.position[2]
        raise UserError(
            f"{source}: the floor reads {usual * height:.3g} m and not {height:.3g} m. Check the "
            "units, which must be millimetres, and the sensor's height in the site file."
        )


def find_floor(depth: Depth, sensor: Sensor) -> FloorFit | None:
    """The sensor keeps its place and yaw, of which a floor says nothing."""
    stride = max(1, depth.shape[1] // 64)
    metres = depth[::stride, ::stride] / 1000
    level = Camera.of(sensor.model_copy(update={"rotation": (0, 0, 0)}), depth.shape[:2])
    points = (level.rays(stride) * metres[..., None])[
        (metres > 0) & (metres < level.model.farthest)
    ]
    told = Rotation.from_euler("xyz", sensor.rotation, degrees=True).inv().apply([0, 0, 1])
    fewest = max(3, round(_LEAST_SHARE * metres.size))
    for ups in ([(told, _TOLD_DEGREES)], _UNTOLD_UPS)[bool(told[2] > 0.97) :]:
        if (on_floor := _lowest_broad_plane(points, fewest, ups, level.model)) is not None:
            break
    else:
        return None
    plane, on_floor = _fit(points, on_floor)
    height = 1 / float(np.linalg.norm(plane))
    is_possible = -plane[2] * height > np.cos(np.radians(MAX_TILT_DEGREES))
    if not (_HEIGHTS[0] <= height <= _HEIGHTS[1] and is_possible):
        return None
    roughness = height * float(np.std(points[on_floor] @ plane))
    return FloorFit(levelled(sensor, -plane, height), on_floor.sum() / metres.size, roughness)


def levelled(sensor: Sensor, up: Floats, height: float) -> Sensor:
    """`up` is as a sensor at rotation (0, 0, 0) would have it."""
    about_x, about_y, _ = Rotation.align_vectors([[0, 0, 1]], [up])[0].as_euler("xyz", degrees=True)
    rotation = (float(about_x), float(about_y), sensor.rotation[2])
    return sensor.model_copy(
        update={"position": (*sensor.position[:2], height), "rotation": rotation}
    )


def floor_pixels(camera: Camera, background: Depth, stride: int) -> NDArray[np.bool_]:
    """Which of every stride-th pixel show the floor."""
    metres, floor = background[::stride, ::stride] / 1000, camera.depth_at_height(0.0, stride)
    is_read = (metres > 0) & (metres < camera.model.farthest)
    is_floor = is_read & (np.abs(metres - floor) < camera.model.warp_margin(metres))
    if is_floor.mean() < _LEAST_SHARE:
        return np.zeros_like(is_floor)
    points = (camera.rays(stride) @ camera.axes * metres[..., None])[is_read]
    is_floor[is_read] = _fit(points, is_floor[is_read])[1]
    return is_floor


def warp_of(camera: Camera, background: Depth, stride: int) -> NDArray[np.float32]:
    """For each sample, what the sensor adds to inverse depth, as its picture of the floor shows."""
    is_floor = floor_pixels(camera, background, stride)
    excess = 1000 / background[::stride, ::stride].clip(1) - 1 / camera.depth_at_height(0.0, stride)
    total, weight = (
        cv2.GaussianBlur(layer.astype(np.float32), (0, 0), _WARP_BLUR * camera.focal / stride)
        for layer in (excess * is_floor, is_floor)
    )
    return np.asarray(total / np.maximum(weight, 0.1), np.float32)


def _fit(points: Floats, on_floor: NDArray[np.bool_]) -> tuple[Floats, NDArray[np.bool_]]:
    """The plane p with p . point = 1, and the points on it. Their z is along the optical axis.

    Inverse depth is linear across a plane, and its errors are alike near and far. A Kinect is
    truest in the middle of its picture, and bends a plane into a bowl, which is fitted with it.
    """
    inverse = 1 / np.abs(points[:, 2])
    rays = points * inverse[:, None]
    terms = np.column_stack([rays, rays[:, 0] ** 2 + rays[:, 1] ** 2])
    doubt = np.diag([0, 0, 0, _BOWL_DOUBT * len(points)])
    for _ in range(6):
        chosen = terms[on_floor]
        weights = np.linalg.lstsq(chosen.T @ chosen + doubt, chosen.T @ inverse[on_floor])[0]
        misfit = np.abs(terms @ weights - inverse)
        on_floor = misfit < 4.4 * np.median(misfit[on_floor]) + 1e-3  # three deviations
    return np.asarray(weights[:3], float), on_floor


def _lowest_broad_plane(
    points: Floats, fewest: int, ups: Sequence[tuple[Any, float]], model: SensorModel
) -> NDArray[np.bool_] | None:
    """By RANSAC. Little lies beneath a floor, or far above it.

    That tells it from a table or a row of heads, and from the ceiling that a glossy floor mirrors.
    """
    if len(points) < fewest:
        return None
    a, b, c = points[np.random.default_rng(0).integers(len(points), size=(3, _TRIALS))]
    normals = np.cross(b - a, c - a)
    normals /= np.copysign(np.linalg.norm(normals, axis=1) + 1e-12, normals[:, 2])[:, None]
    tolerance = 0.02 + max(0.003, model.noise[1] / 2) * points[:, 2] ** 2
    heights = normals @ points.T - (normals * a).sum(axis=1, keepdims=True)
    above = heights / tolerance
    support = (np.abs(above) < 1).sum(axis=1)
    is_level = [normals @ up > np.cos(np.radians(degrees)) for up, degrees in ups]
    plausible = np.any(is_level, axis=0) & (support >= fewest)
    if not plausible.any():
        return None
    is_astray = ((above < -3) & (heights > -_MIRRORED)) | (heights > _OVERHEAD)
    best = (support - 3 * is_astray.sum(axis=1))[plausible].argmax()
    return np.asarray(np.abs(above[plausible][best]) < 1)
