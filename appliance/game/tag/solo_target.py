"""Something to do alone: a target that jumps elsewhere when it is stepped on."""

import math
import random

from appliance.model.scene import Point
from appliance.model.tracks import Track
from appliance.site.schema import PlayField

_INSET = 0.2  # of the field's size, so that nobody is drawn toward a wall


def inner_place(field: PlayField, rng: random.Random) -> Point:
    x, y = (side * rng.uniform(_INSET, 1 - _INSET) for side in field.size)
    return x, y


class SoloTarget:
    def __init__(self, field: PlayField, rng: random.Random) -> None:
        self._field, self._rng = field, rng
        self.place: Point = (field.size[0] / 2, field.size[1] / 2)

    def is_caught_by(self, track: Track, radius: float) -> bool:
        return track.measured and math.dist(self.place, (track.x, track.y)) < radius

    def jump(self) -> None:
        places = (inner_place(self._field, self._rng) for _ in range(4))
        self.place = max(places, key=lambda to: math.dist(to, self.place))
