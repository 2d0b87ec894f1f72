"""A Kinect v1's faults: coarse disparity steps, a fixed warp, blotchy noise, shadows and holes."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import ndtr

from appliance.model.frames import Shape
from appliance.site.camera import Camera
from native.arrays import Depth, Floats
from native.kinect.disparity import CODE_OF_DEPTH, CODES, nominal_millimetres
from native.raycast import Layer, draw_capsules

# Sizes of blotch in pixels, and their strengths in disparity codes. Fitted to a real wall at 5.2 m.
_NOISE = ((1.0, 0.18), (3.6, 0.2))
_WARP = ((2.5, 0.2), (22.0, 0.95))

_SLACK = 64  # each frame takes its noise from another window of a larger picture
_EMPTY_FRAMES = 8

Box = tuple[tuple[float, float, float], tuple[float, float, float]]
"""Lowest and highest corner."""


@dataclass(frozen=True)
class Room:
    boxes: tuple[Box, ...] = ()  # walls and furniture
    dark_floor: float = 0.0  # the share of the floor that gives no reading
    interference: float = 0.02  # the share of everything that gives none, frame by frame
    noise: float = 1.0  # as a multiple of a Kinect's
    smear: int = 0  # pixels by which near things grow and blend into what is behind them


class SimulatedKinect:
    """The empty room is rendered once, so that a frame costs only its bodies."""

    def __init__(self, camera: Camera, room: Room, rng: np.random.Generator) -> None:
        self._camera, self._rng, self._smear = camera, rng, room.smear
        self._millimetres = nominal_millimetres()
        self._blank_from = round(camera.shape[1] * (1 - camera.model.blind_shares[1]))
        larger = (camera.shape[0] + _SLACK, camera.shape[1] + _SLACK)
        self._warp = _blotches(camera.shape, _WARP, rng)
        self._noise = _blotches(larger, _NOISE, rng) * np.float32(room.noise)
        self._dropout = ndtr(_blotches(larger, ((3.0, 1.0),), rng)) - np.float32(room.interference)
        floor = camera.depth_at_height(0.0)
        self._room = _depth_of_boxes(camera, room.boxes, floor).astype(np.float32)
        darkness = np.where(self._room >= floor - 1e-3, room.dark_floor, 0.0)
        self._empty_frames = [self._empty_frame(darkness) for _ in range(_EMPTY_FRAMES)]
        self._scratch = np.full((2, *camera.shape), np.inf, np.float32)

    def capture(self, capsules: Floats) -> Depth:
        camera = self._camera
        local = capsules.astype(np.float32)
        for end in (slice(0, 3), slice(3, 6)):
            local[:, end] = (capsules[:, end] - camera.position) @ camera.axes
        depth = self._empty_frames[self._rng.integers(_EMPTY_FRAMES)].copy()
        draw_capsules(
            depth,
            local,
            (camera.focal, *camera.centre),
            self._room,
            self._scratch,
            self._warp + self._window(self._noise),
            self._window(self._dropout),
            CODE_OF_DEPTH,
            self._millimetres,
        )
        if self._smear:
            depth = _smeared(depth, self._smear)
        depth[:, self._blank_from :] = 0
        return depth

    def _window(self, picture: Layer) -> Layer:
        top, left = self._rng.integers(_SLACK, size=2)
        rows, columns = self._camera.shape
        return picture[top : top + rows, left : left + columns]

    def _empty_frame(self, darkness: Floats) -> Depth:
        codes = CODE_OF_DEPTH[0] - CODE_OF_DEPTH[1] / self._room
        codes = np.rint(codes + self._warp + self._window(self._noise)).clip(0, CODES - 1)
        depth: Depth = self._millimetres[codes.astype(np.intp)]
        depth[self._window(self._dropout) < darkness] = 0
        return depth


def _smeared(depth: Depth, pixels: int) -> Depth:
    """As a stereo camera's matching window does. Small holes close too."""
    window = (2 * pixels + 1,) * 2
    grown = cv2.erode(depth - np.uint16(1), np.ones((pixels + 1,) * 2, np.uint8)) + np.uint16(1)
    total, read = (cv2.blur(layer.astype(np.float32), window) for layer in (grown, grown > 0))
    return np.where(grown > 0, total / np.maximum(read, 1e-3), 0).astype(np.uint16)


def _blotches(
    shape: Shape, layers: tuple[tuple[float, float], ...], rng: np.random.Generator
) -> Layer:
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
