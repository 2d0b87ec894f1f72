"""A sensor's geometry: pixels to the room and back."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.transform import Rotation

from appliance.frames import KINECT_SHAPE, Shape
from appliance.site import Sensor

Floats = NDArray[np.float64]

KINECT_FOCAL = 575.8  # pixels, at 640 columns
_LOOKING_DOWN = np.diag([1.0, -1.0, -1.0])


@dataclass(frozen=True)
class Camera:
    position: Floats
    axes: Floats  # columns: image right, image down and the optical axis, in the room
    focal: float
    centre: tuple[float, float]
    shape: Shape

    @classmethod
    def of(cls, sensor: Sensor, shape: Shape = KINECT_SHAPE) -> "Camera":
        """What the site leaves out is taken from a Kinect v1, scaled to the image."""
        rows, columns = shape
        turn = Rotation.from_euler("xyz", sensor.rotation, degrees=True).as_matrix()
        return cls(
            position=np.array(sensor.position),
            axes=turn @ _LOOKING_DOWN,
            focal=sensor.focal or KINECT_FOCAL * columns / KINECT_SHAPE[1],
            centre=sensor.centre or ((columns - 1) / 2, (rows - 1) / 2),
            shape=shape,
        )

    def rays(self, stride: int = 1) -> Floats:
        """For every stride-th pixel, the step through the room per metre of depth."""
        right = (np.arange(0, self.shape[1], stride) - self.centre[0]) / self.focal
        down = (np.arange(0, self.shape[0], stride) - self.centre[1]) / self.focal
        rays: Floats = right[:, None] * self.axes[:, 0] + down[:, None, None] * self.axes[:, 1]
        return rays + self.axes[:, 2]

    def depth_at_height(self, height: float, stride: int = 1) -> Floats:
        """The depth at which each pixel meets a level plane; huge where it looks above it."""
        descent = np.maximum(-self.rays(stride)[..., 2], 1e-6)
        depth: Floats = (self.position[2] - height) / descent
        return depth

    def project(self, points: ArrayLike) -> Floats:
        """Points in the room to (u, v) in pixels."""
        local = (np.asarray(points) - self.position) @ self.axes
        pixels: Floats = local[..., :2] / local[..., 2:] * self.focal + self.centre
        return pixels
