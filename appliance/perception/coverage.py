"""Where sensors' views meet, and which heads a sensor sees whole."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from appliance.site.camera import Camera
from appliance.site.schema import PlayField
from native.arrays import Floats, Records
from native.detection.head_score import CLEAR

CHILD_HEIGHT, ADULT_HEIGHT = 1.1, 1.8

_CROWN_TO_WIDEST, _WHOLE_CLEARANCE = 0.05, 0.105


class Seam(NamedTuple):
    sensors: tuple[int, int]
    overlap: float  # metres; negative for a gap
    ends: Floats  # of its middle line, within the field


def seams_of(cameras: Sequence[Camera], field: PlayField, height: float) -> list[Seam]:
    """Two views are neighbours unless a third is nearer to both, which leaves out diagonals."""
    views = [camera.footprint(height) for camera in cameras]
    middles = np.mean(views, axis=1)
    apart = np.linalg.norm(middles[:, None] - middles, axis=-1)
    return [
        Seam((one, other), *_meeting(views[one], views[other], field))
        for one, other in combinations(range(len(views)), 2)
        if np.maximum(apart[one], apart[other]).min() > 0.9 * apart[one, other]
        or apart[one, other] == 0
    ]


def _meeting(one: Floats, other: Floats, field: PlayField) -> tuple[float, Floats]:
    """Two convex shapes overlap least square to one of their edges."""
    edges = np.vstack([np.roll(view, 1, axis=0) - view for view in (one, other)])
    along = edges / (np.linalg.norm(edges, axis=1, keepdims=True) + 1e-12)
    across = along[:, ::-1] * (1, -1)

    def shared(directions: Floats) -> Floats:
        spans = np.array([one @ directions.T, other @ directions.T])
        return np.array([spans.min(axis=1).max(axis=0), spans.max(axis=1).min(axis=0)])

    low, high = shared(across)
    edge = (high - low).argmin()
    ends = (low + high)[edge] / 2 * across[edge] + shared(along)[:, edge, None] * along[edge]
    return float((high - low)[edge]), ends.clip(0, field.size)


def whole_heads(camera: Camera, heads: Records) -> Floats:
    """The x, y and height of the clear heads that the view's edge does not cut."""
    tops = np.column_stack([heads["x"], heads["y"], heads["height"]]).astype(float)
    is_whole = camera.clearance(tops - (0, 0, _CROWN_TO_WIDEST)) > _WHOLE_CLEARANCE
    return np.asarray(tops[is_whole & (heads["head_score"] > CLEAR)])
