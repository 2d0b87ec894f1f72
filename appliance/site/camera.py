"""A sensor's geometry: pixels to the room and back."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from appliance.model.frames import Shape
from appliance.model.sensors import SensorModel
from appliance.site.schema import Sensor
from native.arrays import Floats

_LOOKING_DOWN = np.diag([1.0, -1.0, -1.0])


@dataclass(frozen=True)
class Camera:
    position: Floats
    axes: Floats  # columns: image right, image down and the optical axis, in the room
    focals: tuple[float, float]  # pixels, across and down
    centre: tuple[float, float]
    shape: Shape
    model: SensorModel

    @classmethod
    def of(cls, sensor: Sensor, shape: Shape | None = None) -> "Camera":
        """What the site leaves out is taken from the sensor's model, scaled to the image."""
        model = sensor.sensor_model
        rows, columns = shape or model.shape
        turn = Rotation.from_euler("xyz", sensor.rotation, degrees=True).as_matrix()
        nominal = np.multiply(model.focal, columns / model.shape[1])
        across, down = np.broadcast_to(sensor.focal or nominal, 2)
        return cls(
            position=np.array(sensor.position),
            axes=turn @ _LOOKING_DOWN,
            focals=(float(across), float(down)),
            centre=sensor.centre or ((columns - 1) / 2, (rows - 1) / 2),
            shape=(rows, columns),
            model=model,
        )

    def thinned(self, step: int) -> "Camera":
        """The camera of `depth[::step, ::step]`."""
        (across, down), (u, v), (rows, columns) = self.focals, self.centre, self.shape
        shape = -(-rows // step), -(-columns // step)
        return replace(
            self, focals=(across / step, down / step), centre=(u / step, v / step), shape=shape
        )

    @property
    def focal(self) -> float:
        """Pixels to the radian, where the difference between the two does not matter."""
        return self.focals[0]

    @property
    def window(self) -> Floats:
        """Left, right, top and bottom of the view, at unit depth."""
        rows, columns = self.shape
        left, right = self.model.blind_shares
        edges = np.array([columns * left, columns * (1 - right), 0, rows]) - 0.5
        return np.asarray((edges - np.repeat(self.centre, 2)) / np.repeat(self.focals, 2))

    def clearance(self, points: ArrayLike) -> Floats:
        """How many metres inside the view points are; negative outside."""
        right, down, depth = np.moveaxis((np.asarray(points) - self.position) @ self.axes, -1, 0)
        left_edge, right_edge, top, bottom = np.multiply.outer(self.window, depth)
        margins = [right - left_edge, right_edge - right, down - top, bottom - down]
        return np.asarray(np.minimum.reduce(margins))

    def footprint(self, height: float) -> Floats:
        """The corners of the view on a level plane, in order."""
        corners = np.column_stack([self.window[[0, 1, 1, 0]], self.window[[2, 2, 3, 3]], [1] * 4])
        rays = corners @ self.axes.T
        depths = max(self.position[2] - height, 0.0) / np.maximum(-rays[:, 2:], 0.1)
        return np.asarray(self.position[:2] + rays[:, :2] * depths)

    def rays(self, stride: int = 1, along: slice = np.s_[:]) -> Floats:
        """For every stride-th pixel, the step per metre of depth, along these axes of the room."""
        axes = self.axes[along]
        right = (np.arange(0, self.shape[1], stride) - self.centre[0]) / self.focals[0]
        down = (np.arange(0, self.shape[0], stride) - self.centre[1]) / self.focals[1]
        rays: Floats = right[:, None] * axes[:, 0] + down[:, None, None] * axes[:, 1]
        return rays + axes[:, 2]

    def depth_at_height(self, height: float, stride: int = 1) -> Floats:
        """The depth at which each pixel meets a level plane; huge where it looks above it."""
        descent = np.maximum(-self.rays(stride, np.s_[2:])[..., 0], 1e-6)
        depth: Floats = (self.position[2] - height) / descent
        return depth

    def project(self, points: ArrayLike) -> Floats:
        """Points in the room to (u, v) in pixels."""
        local = (np.asarray(points) - self.position) @ self.axes
        pixels: Floats = local[..., :2] / local[..., 2:] * self.focals + self.centre
        return pixels
