"""A depth camera's faults: disparity steps, a fixed warp, blotchy noise, shadows and holes."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from scipy.special import ndtr, ndtri

from appliance.model.frames import Shape
from appliance.site.camera import Camera
from native.arrays import Depth, Floats
from native.kinect.disparity import CODE_OF_DEPTH, clamped, nominal_millimetres
from native.raycast import Disparity, Layer, draw_capsules

_SLACK = 64  # each frame takes its noise from another window of a larger picture

_Blotches = tuple[tuple[float, float], ...]
"""Sizes in pixels, and their strengths in disparity codes."""

Box = tuple[tuple[float, float, float], tuple[float, float, float]]
"""A depth camera's faults: disparity steps, a fixed warp, blotchy noise, shadows and holes."""


@dataclass(frozen=True)
class Room:
    boxes: tuple[Box, ...] = ()  # walls and furniture
    dark_floor: float = 0.0  # the share of the floor that gives no reading
    dark_patches: float = 0.0  # the share of the room that lies in patches which give few
    empty_frames: int = 8  # how many pictures of it there are, each with its own noise
    interference: float = 0.02  # the share of everything that gives none, frame by frame
    noise: float = 1.0  # as a multiple of the camera's usual
    smear: int | None = None  # pixels by which near things grow and blend into what is behind them


class _Faults(NamedTuple):
    disparity: Disparity
    noise: _Blotches
    warp: _Blotches
    smear: int


def _faults_of(camera: Camera) -> _Faults:
    """A Kinect's are fitted to a real wall at 5.2 m. A stereo camera's follow a real D435's frame.

    That has a matching error of 0.15 pixels, in steps of 1/32, which is alike over some 8 pixels.
    """
    if (baseline := camera.model.baseline) is None:
        kinect = Disparity(*CODE_OF_DEPTH, nominal_millimetres(), 0.075)
        faults = _Faults(kinect, ((1.0, 0.18), (3.6, 0.2)), ((2.5, 0.2), (22.0, 0.95)), 0)
    else:
        codes, scale = 2.0**13, 32 * camera.focal * baseline
        stereo = Disparity(codes, scale, clamped(1000 * scale / np.arange(codes, 0, -1)), baseline)
        faults = _Faults(stereo, ((4.5, 4.1), (12.0, 2.6)), ((10.0, 1.5), (40.0, 2.5)), 2)
    millimetres = faults.disparity.millimetres
    millimetres[millimetres < 1000 * camera.model.nearest] = 0
    return faults


class SimulatedSensor:
    """The empty room is rendered once, so that a frame costs only its bodies."""

    def __init__(self, camera: Camera, room: Room, rng: np.random.Generator) -> None:
        self._disparity, noise, warp, smear = _faults_of(camera)
        self._camera, self._rng = camera, rng
        self._smear = smear if room.smear is None else room.smear
        left, right = (round(camera.shape[1] * share) for share in camera.model.blind_shares)
        self._blind = np.r_[:left, camera.shape[1] - right : camera.shape[1]]
        larger = (camera.shape[0] + _SLACK, camera.shape[1] + _SLACK)
        self._warp = _blotches(camera.shape, warp, rng)
        self._noise = _blotches(larger, noise, rng) * np.float32(room.noise)
        self._dropout = ndtr(_blotches(larger, ((3.0, 1.0),), rng)) - np.float32(room.interference)
        floor = camera.depth_at_height(0.0)
        self._room = _depth_of_boxes(camera, room.boxes, floor).astype(np.float32)
        darkness = np.where(self._room >= floor - 1e-3, room.dark_floor, 0.0)
        if room.dark_patches:
            patches = _blotches(camera.shape, ((rng.uniform(4, 40), 1.0), (3.0, 0.3)), rng)
            darkness = np.maximum(darkness, 0.5 + 2 * (ndtri(room.dark_patches) - patches))
        self._empty_frames = [self._empty_frame(darkness) for _ in range(room.empty_frames)]
        self._scratch = np.full((2, *camera.shape), np.inf, np.float32)

    def capture(self, capsules: Floats) -> Depth:
        camera = self._camera
        local = capsules.astype(np.float32)
        for end in (slice(0, 3), slice(3, 6)):
            local[:, end] = (capsules[:, end] - camera.position) @ camera.axes
        empty = self._empty_frames[self._rng.integers(len(self._empty_frames))]
        depth = empty.copy()
        draw_capsules(
            depth,
            local,
            (*camera.focals, *camera.centre),
            self._room,
            self._scratch,
            self._warp + self._window(self._noise),
            self._window(self._dropout),
            self._disparity,
        )
        if self._smear:
            for area in _changed_areas(empty, depth):
                depth[area] = _smeared(depth[area], self._smear)
        depth[:, self._blind] = 0
        return depth

    def _window(self, picture: Layer) -> Layer:
        top, left = self._rng.integers(_SLACK, size=2)
        rows, columns = self._camera.shape
        return picture[top : top + rows, left : left + columns]

    def _empty_frame(self, darkness: Floats) -> Depth:
        at_infinity, scale, millimetres, _ = self._disparity
        codes = np.rint(at_infinity - scale / self._room + self._warp + self._window(self._noise))
        depth: Depth = millimetres.take(codes.astype(np.intp), mode="clip")
        depth[self._window(self._dropout) < darkness] = 0
        return _smeared(depth, self._smear) if self._smear else depth


def _changed_areas(before: Depth, after: Depth) -> list[tuple[slice, slice]]:
    changed = (before[::4, ::4] != after[::4, ::4]).view(np.uint8)
    _, _, boxes, _ = cv2.connectedComponentsWithStats(
        cv2.dilate(changed, np.ones((5, 5), np.uint8))
    )
    return [np.s_[y : y + high, x : x + wide] for x, y, wide, high, _ in 4 * boxes[1:]]


def _smeared(depth: Depth, pixels: int) -> Depth:
    """As a stereo camera's matching window does. Small holes close too."""
    window = (2 * pixels + 1,) * 2
    grown = cv2.erode(depth - np.uint16(1), np.ones((pixels + 1,) * 2, np.uint8)) + np.uint16(1)
    is_read = (grown > 0).view(np.uint8)
    total, count = (cv2.boxFilter(one, cv2.CV_32F, window) for one in (grown, is_read))
    return np.asarray(cv2.divide(total, count + 1e-9, dtype=cv2.CV_16U) * is_read, np.uint16)


def _blotches(shape: Shape, layers: _Blotches, rng: np.random.Generator) -> Layer:
    total = np.zeros(shape, np.float32)
    for size, strength in layers:
        layer = cv2.GaussianBlur(rng.standard_normal(shape, np.float32), (0, 0), size)
        total += (layer - layer.mean()) * (strength / layer.std())
    return total


def _depth_of_boxes(camera: Camera, boxes: tuple[Box, ...], behind: Floats) -> Floats:
    for box in boxes:
        crossings = (np.array(box) - camera.position)[:, None, None] / (camera.rays() + 1e-12)
        enter, leave = crossings.min(axis=0).max(axis=-1), crossings.max(axis=0).min(axis=-1)
        behind = np.where((enter > 0) & (enter < leave), np.minimum(enter, behind), behind)
    return behind
