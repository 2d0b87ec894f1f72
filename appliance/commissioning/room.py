"""The room round a field: its walls, its ceiling, and what hangs in it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull

from appliance.commissioning.lit_field import raster
from appliance.model.errors import UserError
from appliance.perception.coverage import within
from appliance.site.schema import FARTHEST, PlayField, Projector
from native.arrays import Flags, Floats

KEEP_AWAY = 0.2  # metres from a camera's middle to a beam or an obstacle, for its cage
LEAST_CLEARANCE, GOOD_CLEARANCE = 1.0, 2.0  # metres from the field to a wall

_CAGE, _PROJECTOR, _HALF_HEAD = 0.1, 0.25, 0.1  # half the width of each
_CELLS = 200


@dataclass(frozen=True)
class Box:
    """Something that hangs, by two opposite corners in the field's coordinates."""

    low: tuple[float, float, float]
    high: tuple[float, float, float]

    @classmethod
    def round(cls, place: Floats, half: float = _CAGE) -> "Box":
        """A device that hangs with its underside at a place."""
        return cls(tuple(place - (half, half, 0)), tuple(place + half))

    def shadow(self, source: Floats, height: float) -> Floats:
        """The corners of what it hides from a place, on a level plane. None if it hangs higher."""
        if self.low[2] > source[2] - 0.02:
            return np.zeros((0, 2))
        corners = np.array(list(product(*zip(self.low, self.high, strict=True)))) - source
        drops = np.clip(-corners[:, 2:], 0.01, source[2] - height)
        cast = source[:2] + corners[:, :2] * (source[2] - height) / drops
        hull = cv2.convexHull(cast.astype(np.float32))[:, 0].astype(float)
        return within(hull, (-FARTHEST, -FARTHEST), (FARTHEST, FARTHEST))

    def holds(self, points: Floats, margin: float = KEEP_AWAY) -> Flags:
        is_within = (points > np.subtract(self.low, margin)) & (points < np.add(self.high, margin))
        return np.asarray(is_within.all(axis=-1))

    def is_beneath(self, positions: Floats, reach: float) -> Flags:
        """For each position, whether it hangs lower and within that reach."""
        apart = np.linalg.norm(positions - positions.clip(self.low, self.high), axis=1)
        return np.asarray((positions[:, 2] > self.low[2]) & (apart < reach))

    def hides(self, positions: Floats, places: Floats, heights: tuple[float, float]) -> Flags:
        """For each position and place, whether it is in the way of anything between the heights."""
        enter, leave = np.zeros(1, np.float32), np.ones(1, np.float32)
        for axis in (0, 1):
            start = positions[:, axis, None]
            pace = 1 / (places[:, axis] - start + 1e-5)
            one = (self.low[axis] - _HALF_HEAD - start) * pace
            other = (self.high[axis] + _HALF_HEAD - start) * pace
            enter = np.maximum(enter, np.minimum(one, other))
            leave = np.minimum(leave, np.maximum(one, other))
        top = positions[:, 2:]
        highest, lowest = top + enter * (heights[1] - top), top + leave * (heights[0] - top)
        return np.asarray((enter < leave) & (highest > self.low[2]) & (lowest < self.high[2]))


class Beam:
    """A projector's light, and all beneath it, from where a drop pole would cross the light."""

    def __init__(self, lens: Floats, corners: Floats) -> None:
        floor = np.pad([*corners, lens[:2]], ((0, 0), (0, 1)))
        self._faces = ConvexHull([lens, *floor]).equations

    def holds(self, points: Floats, margin: float = KEEP_AWAY) -> Flags:
        return np.asarray((points @ self._faces[:, :3].T + self._faces[:, 3] < margin).all(axis=-1))


@dataclass(frozen=True)
class Room:
    field: PlayField
    ceiling: float
    size: tuple[float, float] | None = None  # the field lies in its middle
    obstacles: tuple[Box, ...] = ()

    def __post_init__(self) -> None:
        if self.margins.min() < 0:
            raise UserError(
                "a field of {:g} x {:g} m does not fit a room of {:g} x {:g} m. Give the sides of "
                "both in the same order.".format(*self.field.size, *self.size or ())
            )

    @property
    def margins(self) -> Floats:
        """From the field to the walls, along x and y. Unknown walls may stand at its edge."""
        return np.asarray(np.subtract(self.size or self.field.size, self.field.size) / 2)

    def has_space_for(self, points: Floats) -> bool:
        """Whether they lie between the walls, so far as those are known."""
        off_middle = np.abs(points[:, :2] - np.divide(self.field.size, 2))
        return not self.size or bool((off_middle <= np.divide(self.size, 2) - KEEP_AWAY).all())

    def holding(self, projectors: Sequence[Projector]) -> "Room":
        """With their bodies among its obstacles."""
        bodies = [
            Box.round(np.array(one.position), _PROJECTOR) for one in projectors if one.position
        ]
        return replace(self, obstacles=(*self.obstacles, *bodies))


def field_in(room: tuple[float, float]) -> PlayField:
    """A good clearance all round, or down to the least where that would leave under 4 m."""
    clearances = np.clip((np.array(room) - 4) / 2, LEAST_CLEARANCE, GOOD_CLEARANCE)
    return PlayField(size=(room - 2 * clearances).round(2).clip(max=50).tolist())


def beams_of(projectors: Sequence[Projector]) -> list[Beam]:
    return [
        Beam(np.array(one.position), np.array(one.corners)) for one in projectors if one.position
    ]


def unshaded(
    shape: Floats, shadows: Sequence[Floats], cell: float, size: Sequence[int]
) -> NDArray[np.uint8]:
    """1 in the cells of a view or a picture that lie in none of the shadows."""
    return raster([shape / cell], size) & ~raster([one / cell for one in shadows], size)


def shaded_share(
    field: PlayField, projectors: Sequence[Projector], obstacles: Sequence[Box]
) -> float:
    """Of the field. Where pictures overlap, a shadow in one of them counts too."""
    cell = max(field.size) / _CELLS
    size = [math.ceil(side / cell) for side in field.size]
    shaded = np.zeros(size[::-1], np.uint8)
    for one in projectors:
        if one.position and obstacles:
            picture = np.array(one.corners)
            shadows = [box.shadow(np.array(one.position), 0) for box in obstacles]
            shaded |= raster([picture / cell], size) - unshaded(picture, shadows, cell, size)
    return float(shaded.mean())
