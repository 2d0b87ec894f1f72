"""The empty room, worked out from frames that may have people in them."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from appliance.model.frames import Frame
from appliance.perception.detector import Detector, clear_heads
from appliance.site.camera import Camera
from native.arrays import Depth, Flags

_BODY_REACH = 0.75
_ANKLE_HEIGHT = 0.2
_LEAST_READ_SHARE, _LEAST_FREE_SHARE, _READABLE_FLOOR_SHARE = 0.4, 0.7, 0.8
_SPECK_ANGLE, _END_FRAMES, _NOISE_MARGINS = 0.012, 3, 2
_BAND, _ENOUGH_PIXELS = 16, 1024  # rows; a side
_HEAD_ANGLE = 0.3  # radians that a head can fill, under the lowest ceiling


def learn_background(camera: Camera, frames: Iterable[Depth]) -> Depth:
    """Each pixel's depth, 0 where unknown. What is there from start to end counts as room."""
    if (step := max(camera.shape) // _ENOUGH_PIXELS) > 1:  # finer detail would only take memory
        thinned = (depth[::step, ::step].copy() for depth in frames)
        room = learn_background(camera.thinned(step), thinned)
        rows, columns = (
            np.minimum((np.arange(n) + step // 2) // step, (n - 1) // step) for n in camera.shape
        )
        return room.take(rows, axis=0).take(columns, axis=1)
    pictures, chances = list(frames), np.zeros(camera.shape, np.uint16)
    if not pictures:
        return chances
    people = _People(camera, _fixtures(camera, pictures))
    for number, depth in enumerate(pictures):
        is_person = people.mask(depth)
        pictures[number] = np.where(is_person, np.uint16(0), depth)
        chances += ~is_person
    room = steady_room(camera, pictures, chances)
    # Where someone often stood, what is left of them is from frames that missed their head.
    was_occupied = chances <= _LEAST_FREE_SHARE * len(pictures)
    room[was_occupied & people.is_raised(room)] = 0
    if was_occupied.any() and np.count_nonzero(room) > _READABLE_FLOOR_SHARE * np.sum(
        ~was_occupied
    ):
        # The floor beneath them would read too, which makes a hole there their hair.
        is_hidden = _around(camera, was_occupied) & (room == 0)
        room[is_hidden] = 1000 * _floor(camera)[is_hidden]
    return room


def steady_room(camera: Camera, readings: Sequence[Depth], chances: Depth | int) -> Depth:
    """What stays in view. `chances` is how often each pixel could have been read."""
    room, count = np.empty((2, *camera.shape), np.uint16)
    floor = _floor(camera)
    for top in range(0, len(room), _BAND):  # a band at a time takes far less memory
        rows = slice(top, top + _BAND)
        ordered = np.stack([depth[rows] for depth in readings], axis=-1)
        ordered.sort(axis=-1)
        room[rows] = _farthest_surface(ordered, floor[rows], camera)
        count[rows] = np.count_nonzero(ordered, axis=-1)
    # On a floor that gives no reading, the few readings are of passers-by. Dark furniture
    # gives few too, but most alike and far apart in time.
    rare = np.nonzero((count > 0) & (count < _LEAST_READ_SHARE * chances))
    agrees = np.array([_agrees(camera, depth[rare], room[rare]) for depth in readings])
    unseen = agrees.argmax(axis=0) + agrees[::-1].argmax(axis=0)  # frames at the start and the end
    room[rare] *= (2 * agrees.sum(axis=0) > count[rare]) & (unseen < 0.6 * len(readings))
    return np.asarray(room)


def _agrees(camera: Camera, depth: Depth, room: Depth) -> Flags:
    metres = room / 1000
    return (depth > 0) & (np.abs(depth / 1000 - metres) < camera.model.noise_margin(metres))


def _fixtures(camera: Camera, pictures: Sequence[Depth]) -> Depth:
    """What is in its place both at the start and at the end, and 0 elsewhere."""
    room = steady_room(camera, pictures, len(pictures))
    for end in (pictures[:_END_FRAMES], pictures[-_END_FRAMES:]):
        room *= np.any([_agrees(camera, depth, room) for depth in end], axis=0)
    # Someone who has shifted by less than their width still covers some of the same pixels.
    first, last = pictures[0], pictures[-1]
    moved = stands_before(camera, first, last) | stands_before(camera, last, first)
    return room * ~_around(camera, moved)


def stands_before(camera: Camera, depth: Depth, behind: Depth) -> Flags:
    """Where something is well in front, leaving out specks of noise and flickering edges."""
    metres = behind / np.float32(1000)
    nearer = metres - np.maximum(0.08 * metres, _NOISE_MARGINS * camera.model.noise_margin(metres))
    marked = (depth > 0) & (depth < 1000 * nearer)
    side = round(_SPECK_ANGLE * camera.focal) | 1
    kernel = np.ones((side, side), np.uint8)
    return np.asarray(cv2.morphologyEx(marked.astype(np.uint8), cv2.MORPH_OPEN, kernel) > 0)


def _around(camera: Camera, marked: Flags) -> Flags:
    side = round(_HEAD_ANGLE * camera.focal) | 1
    return np.asarray(cv2.dilate(marked.astype(np.uint8), np.ones((side, side), np.uint8)) > 0)


def _floor(camera: Camera) -> NDArray[np.float64]:
    return np.minimum(camera.depth_at_height(0.0), 60.0)


def _farthest_surface(ordered: Depth, floor: NDArray[np.float64], camera: Camera) -> Depth:
    """The median reading of what was behind all else, even if seen only twice."""
    count = ordered.shape[-1]
    farthest = np.minimum(ordered[..., -min(2, count)] / 1000, floor)
    nearest = (1000 * (farthest - camera.model.noise_margin(farthest))).clip(1).astype(np.uint16)
    rank = count - 1 - np.count_nonzero(ordered >= nearest[..., None], axis=-1) // 2
    return np.take_along_axis(ordered, rank[..., None], axis=-1)[..., 0]


class _People:
    def __init__(self, camera: Camera, fixtures: Depth) -> None:
        self._detector, self._position = Detector([camera], [fixtures]), camera.position
        self._is_free = fixtures == 0
        self._rays = camera.rays().astype(np.float32)

    def is_raised(self, depth: Depth) -> Flags:
        heights: NDArray[np.float64] = self._rays[..., 2] * depth / 1000 + self._position[2]
        return (heights > _ANKLE_HEIGHT) & (depth > 0)

    def mask(self, depth: Depth) -> Flags:
        is_person = np.zeros(depth.shape, bool)
        heads = self._detector.detect(Frame(0, 0.0, depth))
        heads = clear_heads(heads)
        if len(heads):
            raised = self.is_raised(depth) & self._is_free
            places = self._rays[raised, :2] * depth[raised, None] / 1000 + self._position[:2]
            near = [np.hypot(*(places - (x, y)).T) < _BODY_REACH for x, y in heads[["x", "y"]]]
            is_person[raised] = np.any(near, axis=0)
        return is_person
