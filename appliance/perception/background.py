"""The empty room, worked out from frames that may have people in them."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from appliance.camera import Camera
from appliance.frames import Depth, Frame
from appliance.perception.detector import Detector
from native.heads import CLEAR
from native.tracking import START_HEIGHT

_BODY_REACH = 0.75
_ANKLE_HEIGHT = 0.2
_FAR_QUANTILE = 0.7  # farther than the median, for people who were not recognised
_LEAST_READ_SHARE, _LEAST_FREE_SHARE = 0.4, 0.7


def learn_background(camera: Camera, frames: Iterable[Depth]) -> Depth:
    """Each pixel's usual depth, 0 where unknown. People are left out, however still they stand."""
    detector, rays = Detector([camera], [None]), camera.rays().astype(np.float32)

    def is_raised(depth: Depth) -> NDArray[np.bool_]:
        heights: NDArray[np.float64] = rays[..., 2] * depth / 1000 + camera.position[2]
        return (heights > _ANKLE_HEIGHT) & (depth > 0)

    readings, chances = [], np.zeros(camera.shape, np.uint16)
    for depth in frames:
        is_person = np.zeros(camera.shape, bool)
        heads = detector.detect(Frame(0, 0.0, depth))
        heads = heads[(heads["likeness"] > CLEAR) & (heads["height"] >= START_HEIGHT)]
        if len(heads):
            raised = is_raised(depth)
            places = rays[raised, :2] * depth[raised, None] / 1000 + camera.position[:2]
            near = [np.hypot(*(places - (x, y)).T) < _BODY_REACH for x, y in heads[["x", "y"]]]
            is_person[raised] = np.any(near, axis=0)
        readings.append(np.where(is_person, np.uint16(0), depth))
        chances += ~is_person
    if not readings:
        return chances
    ordered = np.stack(readings, axis=-1)
    ordered.sort(axis=-1)
    read = np.count_nonzero(ordered, axis=-1)
    rank = len(readings) - 1 - ((1 - _FAR_QUANTILE) * read).astype(np.intp)
    usual = np.take_along_axis(ordered, rank[..., None], axis=-1)[..., 0]
    # On a floor that gives no reading, the few readings are of passers-by.
    is_known = read >= _LEAST_READ_SHARE * chances
    # Where someone often stood, what is left of them is from frames that missed their head.
    is_known &= (chances > _LEAST_FREE_SHARE * len(readings)) | ~is_raised(usual)
    return np.where(is_known, usual, np.uint16(0))
