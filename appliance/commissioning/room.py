"""The room round a field: its walls, its ceiling, and what hangs in it."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import ConvexHull

from appliance.site.schema import PlayField
from native.arrays import Flags, Floats

KEEP_AWAY = 0.2  # metres from a camera's middle to a beam or an obstacle, for its cage


@dataclass(frozen=True)
class Box:
    """Something that hangs, by two opposite corners in the field's coordinates."""

    low: tuple[float, float, float]
    high: tuple[float, float, float]

    def holds(self, points: Floats, margin: float = KEEP_AWAY) -> Flags:
        is_within = (points > np.subtract(self.low, margin)) & (points < np.add(self.high, margin))
        return np.asarray(is_within.all(axis=-1))

    def hides(self, positions: Floats, places: Floats, heights: tuple[float, float]) -> Flags:
        """For each position and place, whether it is in the way of anything between the heights."""
        enter, leave = np.zeros(1, np.float32), np.ones(1, np.float32)
        for axis in (0, 1):
            start = positions[:, axis, None]
            pace = 1 / (places[:, axis] - start + 1e-5)
            one, other = (self.low[axis] - start) * pace, (self.high[axis] - start) * pace
            enter = np.maximum(enter, np.minimum(one, other))
            leave = np.minimum(leave, np.maximum(one, other))
        top = positions[:, 2:]
        highest, lowest = top + enter * (heights[1] - top), top + leave * (heights[0] - top)
        return np.asarray((enter < leave) & (highest > self.low[2]) & (lowest < self.high[2]))


class Beam:
    """A projector's light, from its lens to its picture's corners."""

    def __init__(self, lens: Floats, corners: Floats) -> None:
        self._faces = ConvexHull([lens, *np.pad(corners, ((0, 0), (0, 1)))]).equations

    def holds(self, points: Floats, margin: float = KEEP_AWAY) -> Flags:
        return np.asarray((points @ self._faces[:, :3].T + self._faces[:, 3] < margin).all(axis=-1))


@dataclass(frozen=True)
class Room:
    field: PlayField
    ceiling: float
    size: tuple[float, float] | None = None  # the field lies in its middle
    obstacles: tuple[Box, ...] = ()

    @property
    def margins(self) -> Floats:
        """From the field to the walls, along x and y. Unknown walls may stand at its edge."""
        return np.asarray(np.subtract(self.size or self.field.size, self.field.size) / 2)
