"""The empty room, worked out from frames that may have people in them."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from appliance.model.frames import Frame
from appliance.perception.detector import Detector
from appliance.site.camera import Camera
from native.arrays import Depth, Flags
from native.tracking.lifecycle import starters

_BODY_REACH = 0.75
_ANKLE_HEIGHT = 0.2
_LEAST_READ_SHARE, _LEAST_FREE_SHARE, _READABLE_FLOOR_SHARE = 0.4, 0.7, 0.8
_HEAD_ANGLE = 0.3  # radians that a head can fill, under the lowest ceiling


def learn_background(camera: Camera, frames: Iterable[Depth]) -> Depth:
    """Each pixel's depth, 0 where unknown. Whoever moves or stands upright is left out."""
    people = _People(camera)
    readings, chances = [], np.zeros(camera.shape, np.uint16)
    for depth in frames:
        is_person = people.mask(depth)
        readings.append(np.where(is_person, np.uint16(0), depth))
        chances += ~is_person
    if not readings:
        return chances
    room = steady_room(camera, readings, chances)
    # Where someone often stood, what is left of them is from frames that missed their head.
    was_occupied = chances <= _LEAST_FREE_SHARE * len(readings)
    room[was_occupied & people.is_raised(room)] = 0
    if was_occupied.any() and np.count_nonzero(room) > _READABLE_FLOOR_SHARE * np.sum(
        ~was_occupied
    ):
        # The floor beneath them would read too, which makes a hole there their hair.
        side = round(_HEAD_ANGLE * camera.focal) | 1
        around = cv2.dilate(was_occupied.astype(np.uint8), np.ones((side, side), np.uint8))
        is_hidden = (around > 0) & (room == 0)
        room[is_hidden] = 1000 * _floor(camera)[is_hidden]
    return room


def steady_room(camera: Camera, readings: Sequence[Depth], chances: Depth | int) -> Depth:
    """What stays in view. `chances` is how often each pixel could have been read."""
    ordered = np.stack(readings, axis=-1)
    ordered.sort(axis=-1)
    room = _farthest_surface(ordered, camera)
    # On a floor that gives no reading, the few readings are of passers-by.
    room[np.count_nonzero(ordered, axis=-1) < _LEAST_READ_SHARE * chances] = 0
    return room


def _floor(camera: Camera) -> NDArray[np.float64]:
    return np.minimum(camera.depth_at_height(0.0), 60.0)


def _farthest_surface(ordered: Depth, camera: Camera) -> Depth:
    """The median reading of what was behind all else, even if seen only twice."""
    count = ordered.shape[-1]
    farthest = np.minimum(ordered[..., -min(2, count)] / 1000, _floor(camera))
    nearest = (1000 * (farthest - camera.model.noise_margin(farthest))).clip(1).astype(np.uint16)
    rank = count - 1 - np.count_nonzero(ordered >= nearest[..., None], axis=-1) // 2
    return np.take_along_axis(ordered, rank[..., None], axis=-1)[..., 0]


class _People:
    def __init__(self, camera: Camera) -> None:
        self._detector, self._position = Detector([camera], [None]), camera.position
        self._rays = camera.rays().astype(np.float32)

    def is_raised(self, depth: Depth) -> Flags:
        heights: NDArray[np.float64] = self._rays[..., 2] * depth / 1000 + self._position[2]
        return (heights > _ANKLE_HEIGHT) & (depth > 0)

    def mask(self, depth: Depth) -> Flags:
        is_person = np.zeros(depth.shape, bool)
        heads = self._detector.detect(Frame(0, 0.0, depth))
        heads = heads[starters(heads)]
        if len(heads):
            raised = self.is_raised(depth)
            places = self._rays[raised, :2] * depth[raised, None] / 1000 + self._position[:2]
            near = [np.hypot(*(places - (x, y)).T) < _BODY_REACH for x, y in heads[["x", "y"]]]
            is_person[raised] = np.any(near, axis=0)
        return is_person
