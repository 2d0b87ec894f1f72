"""Something to do alone: a target that jumps elsewhere when it is stepped on."""

import math
import random
from collections.abc import Iterable

from appliance.game.player import Player
from appliance.model.events import Event
from appliance.model.scene import Area, Point

_INSET = 0.2  # of the field's size, so that nobody is drawn toward a wall


def inner_place(area: Area, rng: random.Random) -> Point:
    return area.at(rng.uniform(_INSET, 1 - _INSET), rng.uniform(_INSET, 1 - _INSET))


class SoloTarget:
    def __init__(self, area: Area, rng: random.Random) -> None:
        self._area, self._rng, self.place = area, rng, area.at(0.5, 0.5)

    def keep_to(self, area: Area) -> None:
        if area != self._area:
            self._area, self.place = area, area.at(0.5, 0.5)

    def play(self, t: float, players: Iterable[Player]) -> list[Event]:
        """It jumps well away from whoever steps on it."""
        for player in players:
            if player.track.measured and math.dist(self.place, player.place) < player.radius:
                places = (inner_place(self._area, self._rng) for _ in range(4))
                self.place = max(places, key=lambda to: math.dist(to, self.place))
                return [Event(t, "spark_caught", "stepped_on", player.id)]
        return []
