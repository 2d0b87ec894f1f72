"""Where sensors' views meet, and which heads a sensor sees whole."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from appliance.perception.detector import tops_of
from appliance.site.camera import Camera
from appliance.site.schema import FARTHEST, PICTURE_CORNERS, PlayField
from native.arrays import Floats, Records
from native.detection.head_score import CLEAR

CHILD_HEIGHT, ADULT_HEIGHT = 1.1, 1.8
SEAM_OVERLAP = 0.4  # metres at an adult's head; a seam with less is thin


class Seam(NamedTuple):
    sensors: tuple[int, int]
    overlap: float  # metres; negative for a gap
    ends: Floats  # of its middle line, within the field


def view_planes(camera: Camera) -> Floats:
    """The four sides of a view, its range and its nearest reading, in the camera's own axes.

    Each is a unit normal and an offset, which give the metres by which a point lies inside it.
    """
    left, right, top, bottom = camera.window
    sides = [(1, 0, -left, 0), (-1, 0, right, 0), (0, 1, -top, 0), (0, -1, bottom, 0)]
    planes = np.array(
        [*sides, (0, 0, -1, camera.model.head_range), (0, 0, 1, -camera.model.nearest)]
    )
    return np.asarray(planes / np.linalg.norm(planes[:, :3], axis=1, keepdims=True))


def view_of(camera: Camera, height: float) -> Floats:
    """The corners, in order, of where it finds heads of that height. None, if all are too far."""
    view: Floats = camera.position[:2] + FARTHEST * np.array(PICTURE_CORNERS)
    for *own, offset in view_planes(camera):
        normal = camera.axes @ own
        view = clipped(view, -normal[:2], offset + normal @ ((0, 0, height) - camera.position))
    return view


def clipped(corners: Floats, normal: Floats, limit: float) -> Floats:
    """The part of a convex shape that reaches no farther than the limit along the normal."""
    beyond, kept = corners @ normal - limit, []
    for one, other in zip(range(-1, len(corners)), range(len(corners)), strict=False):
        if beyond[one] * beyond[other] < 0:
            share = beyond[one] / (beyond[one] - beyond[other])
            kept.append(corners[one] + share * (corners[other] - corners[one]))
        if beyond[other] <= 0:
            kept.append(corners[other])
    return np.reshape(kept, (-1, 2))


def within(corners: Floats, low: Sequence[float], high: Sequence[float]) -> Floats:
    """The part of a convex shape inside a rectangle."""
    for axis, normal in enumerate(np.eye(2)):
        corners = clipped(clipped(corners, normal, high[axis]), -normal, -low[axis])
    return corners


def seams_of(cameras: Sequence[Camera], field: PlayField, height: float) -> list[Seam]:
    """Two views are neighbours unless a third is nearer to both, which leaves out diagonals.

    Neighbours that hardly meet are joined through a third that overlaps both well, if there is one.
    """
    views = [_on_field(camera, field, height) for camera in cameras]
    middles = np.array([(view.min(axis=0) + view.max(axis=0)) / 2 for view in views])
    apart = np.linalg.norm(middles[:, None] - middles, axis=-1)

    @cache
    def seam(one: int, other: int) -> Seam:
        return Seam((one, other), *_meeting(views[one], views[other], field))

    def weakest(path: list[Seam]) -> float:
        return min(step.overlap for step in path)

    seams: dict[tuple[int, int], Seam] = {}
    for pair in combinations(range(len(views)), 2):
        if apart[pair, :].max(axis=0).min() > 0.9 * apart[pair] or apart[pair] == 0:
            path = [seam(*pair)]
            if weakest(path) < SEAM_OVERLAP:
                thirds = [third for third in range(len(views)) if third not in pair]
                detours = [[seam(*sorted((third, one))) for one in pair] for third in thirds]
                good = [detour for detour in detours if weakest(detour) >= SEAM_OVERLAP]
                path = max(good, key=weakest, default=path)
            seams |= {step.sensors: step for step in path}
    return [seams[pair] for pair in sorted(seams)]


def widely_overlapping(
    cameras: Sequence[Camera], field: PlayField, height: float
) -> set[tuple[int, int]]:
    """In a tilted rig, these need not be neighbours."""
    views = [_on_field(camera, field, height) for camera in cameras]
    pairs = combinations(range(len(views)), 2)
    return {(a, b) for a, b in pairs if _meeting(views[a], views[b], field)[0] > 2 * SEAM_OVERLAP}


def _on_field(camera: Camera, field: PlayField, height: float) -> Floats:
    """The part of a view that lies on the field, or all of it where none does."""
    view = within(view_of(camera, height), (0, 0), field.size)
    return view if len(view) > 2 else camera.footprint(height)


def _meeting(one: Floats, other: Floats, field: PlayField) -> tuple[float, Floats]:
    """Two convex shapes overlap least square to one of their edges."""
    edges = np.vstack([np.roll(view, 1, axis=0) - view for view in (one, other)])
    along = np.exp(1j * np.angle(edges @ (1, 1j)))[:, None].view(float)
    across = along[:, ::-1] * (1, -1)

    def shared(directions: Floats) -> Floats:
        spans = one @ directions.T, other @ directions.T
        starts, ends = [span.min(axis=0) for span in spans], [span.max(axis=0) for span in spans]
        return np.array([np.maximum(*starts), np.minimum(*ends)])

    low, high = shared(across)
    edge = (high - low).argmin()
    ends = (low + high)[edge] / 2 * across[edge] + shared(along)[:, edge, None] * along[edge]
    return float((high - low)[edge]), ends.clip(0, field.size)


def whole_heads(heads: Records) -> Floats:
    """The x, y and height of the clear heads that the view's edge does not cut."""
    return tops_of(heads[heads["is_whole"] & (heads["head_score"] > CLEAR)])
