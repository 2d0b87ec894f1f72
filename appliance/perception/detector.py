"""Heads in the room, from the frames of all its sensors."""

from collections.abc import Sequence

import cv2
import numpy as np

from appliance.model.frames import Frame
from appliance.perception.floor import warp_of
from appliance.site.camera import Camera
from appliance.site.schema import Mask
from native.arrays import Depth, Record, Records
from native.detection.detect import Background, Rig, detect_heads
from native.detection.foreground import SEGMENT, Points
from native.detection.heightmap import CELL
from native.detection.settling import Changes
from native.detection.views import PREDICTION, VIEW

_NO_PREDICTIONS = np.zeros(0, PREDICTION)

_SEEN_TO_CENTRE = 0.038  # metres along the optical axis; measured on simulated heads
_GAP_ANGLE = 0.015  # radians
_SAMPLED_AT_HEIGHT = 1.0  # samples are a cell apart at the smallest player's head


class Detector:
    def __init__(
        self,
        cameras: Sequence[Camera],
        backgrounds: Sequence[Depth | None],
        masks: Sequence[Mask] = (),
        is_calibrated: bool = False,
    ) -> None:
        """Without a background, a sensor takes the room for a bare floor.

        A calibration lines sensors up by the centres of heads, so then it gives those. Otherwise
        it gives the middle of what is seen, which is up to 2 cm nearer to the sensor.
        """
        views, capacity = np.zeros(len(cameras), VIEW), 0
        self._shapes = [camera.shape for camera in cameras]
        self._backgrounds: list[Background] = []
        for view, camera, background in zip(views, cameras, backgrounds, strict=True):
            _describe(view, camera)
            view["head_lead"] = _SEEN_TO_CENTRE * is_calibrated
            self._backgrounds.append(_sampled(camera, background, int(view["stride"])))
            # Room for its own samples, and as many guessed or borrowed.
            view["first_point"], view["capacity"] = capacity, 2 * self._backgrounds[-1].limits.size
            capacity += int(view["capacity"])
        corners = np.sort(np.array([one.corners for one in masks]).reshape(-1, 2, 2), axis=1)
        self.rig = Rig(views, corners, np.zeros((3, capacity), np.float32))

    def detect(self, frame: Frame) -> Records:
        """The HEAD records that this frame measures, with no tracks to guide it."""
        return detect_heads(self.rig, self.background_for(frame), *frame, _NO_PREDICTIONS)

    def background_for(self, frame: Frame) -> Background:
        sensor, _, depth = frame
        if depth.shape != self._shapes[sensor]:  # kernels do not check bounds
            raise ValueError(f"sensor {sensor} gave {depth.shape}, not {self._shapes[sensor]}")
        return self._backgrounds[sensor]

    def foreground(self, since: float) -> Points:
        """The points of each sensor's newest frame, unless it is older than `since`."""
        views, _, points = self.rig
        clouds = [
            points[:, view["first_point"] :][:, : view["point_count"]]
            for view in views[views["t"] >= since]
        ]
        return np.hstack([points[:, :0], *clouds])


def _describe(view: Record, camera: Camera) -> None:
    farthest = min(camera.depth_at_height(_SAMPLED_AT_HEIGHT, 8).max(), camera.model.farthest)
    view["position"], view["axes"] = camera.position, camera.axes.T
    view["focal"], view["centre"] = camera.focals, camera.centre
    view["window"] = camera.window
    view["stride"] = max(1, int(1.05 * CELL * camera.focal / farthest))
    view["t"], view["period"] = -np.inf, camera.model.period


def _sampled(camera: Camera, background: Depth | None, stride: int) -> Background:
    model = camera.model
    floor = np.minimum(camera.depth_at_height(0.0, stride), model.farthest)
    limits = bare = floor - model.noise_margin(floor) - model.warp_margin(floor)
    # Unmeasured, holes near the picture's edge are more often a wall's than a head's.
    readable = np.zeros(floor.shape, bool)
    rows, columns = (side // 8 for side in floor.shape)
    readable[rows : -rows or None, columns : -columns or None] = True
    warp = np.zeros(floor.shape, np.float32)
    if background is not None:
        warp = warp_of(camera, background, stride)
        readable = background[::stride, ::stride] > 0
        # Outlines flicker by a pixel or two, so take the nearest surface round each sample.
        nearby = cv2.erode(background - np.uint16(1), np.ones((3, 3), np.uint8))
        # A gap in a dark surface reads now and then, so it takes the surface from farther off.
        farther = cv2.erode(
            nearby, np.ones((2 * round(_GAP_ANGLE * camera.focal) + 1,) * 2, np.uint8)
        )
        nearby = np.where(background > 0, nearby, farther)
        room = np.minimum(nearby[::stride, ::stride] / 1000, model.farthest)
        limits = np.where(room < model.farthest, room - model.noise_margin(room), limits)
    padding = ((0, 0), (0, -limits.shape[1] % SEGMENT))
    nearest, farthest = (
        np.pad((1000 * metres.clip(0)).astype(np.uint16), padding)
        for metres in (limits, np.maximum(limits, bare))
    )
    changes = Changes(
        np.zeros_like(nearest), np.zeros(nearest.shape, np.int8), farthest, model.noise
    )
    return Background(nearest, np.pad(readable, padding), np.pad(warp, padding), changes)
