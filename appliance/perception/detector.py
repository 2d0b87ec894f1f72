"""Heads in the room, from the frames of all its sensors."""

from collections.abc import Sequence

import cv2
import numpy as np

from appliance.model.frames import Frame
from appliance.perception.floor import warp_of
from appliance.site.camera import Camera
from appliance.site.schema import Mask
from native.arrays import Depth, Floats, Record, Records
from native.detection.detect import Rig, detect_heads
from native.detection.foreground import Background, Points
from native.detection.head_score import CLEAR, OBVIOUS
from native.detection.patch import EMPTY, NO_READING, UNSEEN
from native.detection.settling import Changes
from native.detection.views import PREDICTION, VIEW
from native.tracking.lifecycle import START_HEIGHT

_NO_PREDICTIONS = np.zeros(0, PREDICTION)

_SEARCH_SPACINGS = 2.1
_GAP_ANGLE = 0.015  # radians
_SPACING, _SAMPLED_AT_HEIGHT = 0.0315, 1.0  # metres between samples, at a small child's head


class Detector:
    def __init__(
        self,
        cameras: Sequence[Camera],
        backgrounds: Sequence[Depth | None],
        masks: Sequence[Mask] = (),
    ) -> None:
        """Without a background, a sensor takes the room for a bare floor."""
        views, capacity = np.zeros(len(cameras), VIEW), 0
        self._shapes = [camera.shape for camera in cameras]
        self.backgrounds: list[Background] = []
        self.changes: list[Changes] = []  # only a tracker lets them settle, as it knows the people
        for view, camera, background in zip(views, cameras, backgrounds, strict=True):
            _describe(view, camera)
            sampled, changes = _sampled(camera, background, int(view["stride"]))
            self.backgrounds.append(sampled)
            self.changes.append(changes)
            view["first_point"] = capacity
            capacity += sampled.limits[:: view["search_step"], :: view["search_step"]].size
        corners = np.sort(np.array([one.corners for one in masks]).reshape(-1, 2, 2), axis=1)
        self.rig = Rig(views, corners, np.zeros((3, capacity), np.float32))

    def detect(self, frame: Frame) -> Records:
        """The HEAD records in all of this frame, with no tracks to guide it."""
        self.check(frame)
        self.rig.views["searched_at"][frame.sensor] = -np.inf
        return detect_heads(self.rig, self.backgrounds[frame.sensor], *frame, _NO_PREDICTIONS)

    def check(self, frame: Frame) -> None:
        sensor, _, depth = frame
        if depth.shape != self._shapes[sensor]:  # kernels do not check bounds
            raise ValueError(f"sensor {sensor} gave {depth.shape}, not {self._shapes[sensor]}")

    def foreground(self, since: float) -> Points:
        """The points of each sensor's last search, unless it is older than `since`."""
        views, _, points = self.rig
        clouds = [
            points[:, view["first_point"] :][:, : view["point_count"]]
            for view in views[views["searched_at"] >= since]
        ]
        return np.hstack([points[:, :0], *clouds])


def clear_heads(heads: Records) -> Records:
    """Upright people's, by their shape alone. A back that is cut off looks like one."""
    least = np.where(heads["is_whole"], CLEAR, OBVIOUS + 1.5)
    return heads[(heads["head_score"] > least) & (heads["height"] >= START_HEIGHT)]


def _describe(view: Record, camera: Camera) -> None:
    view["position"], view["axes"] = camera.position, camera.axes.T
    view["focal"], view["centre"] = camera.focals, camera.centre
    farthest = min(camera.depth_at_height(_SAMPLED_AT_HEIGHT, 8).max(), camera.model.head_range)
    pixels = _SPACING * camera.focal / farthest
    view["window"], view["stride"] = camera.window, max(1, int(pixels))
    view["search_step"] = max(1, round(_SEARCH_SPACINGS * pixels / view["stride"]))
    view["t"], view["searched_at"], view["period"] = -np.inf, -np.inf, camera.model.period


def _sampled(camera: Camera, background: Depth | None, stride: int) -> tuple[Background, Changes]:
    model = camera.model
    floor = np.minimum(camera.depth_at_height(0.0, stride), model.farthest)
    limits = bare = floor - model.noise_margin(floor) - model.warp_margin(floor)
    # Unmeasured, holes near the picture's edge are more often a wall's than a head's.
    holes = np.full(floor.shape, UNSEEN, np.uint8)
    rows, columns = (side // 8 for side in floor.shape)
    holes[rows : -rows or None, columns : -columns or None] = NO_READING
    warp = np.zeros(floor.shape, np.float32)
    if background is not None:
        warp = warp_of(camera, background, stride)
        # Only a new hole may be dark hair.
        holes = np.where(background[::stride, ::stride], NO_READING, EMPTY).astype(np.uint8)
        # Outlines flicker by a pixel or two, so take the nearest surface round each sample.
        nearby = cv2.erode(background - np.uint16(1), np.ones((3, 3), np.uint8))
        # A gap in a dark surface reads now and then, so it takes the surface from farther off.
        farther = cv2.erode(
            nearby, np.ones((2 * round(_GAP_ANGLE * camera.focal) + 1,) * 2, np.uint8)
        )
        nearby = np.where(background > 0, nearby, farther)
        room = np.minimum(nearby[::stride, ::stride] / 1000, model.farthest)
        limits = np.where(room < model.farthest, room - model.noise_margin(room), limits)
    nearest, farthest = (
        (1000 * metres.clip(0)).astype(np.uint16) for metres in (limits, np.maximum(limits, bare))
    )
    changes = Changes(
        np.zeros_like(nearest), np.zeros(nearest.shape, np.int8), farthest, model.noise
    )
    return Background(nearest, holes, warp), changes


def tops_of(heads: Records) -> Floats:
    """Rows of x, y and height."""
    return np.column_stack([heads["x"], heads["y"], heads["height"]]).astype(float)
