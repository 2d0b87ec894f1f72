"""Two teams colour the floor by running over it. A team's score is its per cent of the floor.

A circle paints only while it touches no other, and at no more than a jog. So the way to win is to
find space, and a sprinter has no edge.
"""

import math
from collections.abc import Iterator

import numpy as np

from appliance.game.scored.player import Contestant
from appliance.game.scored.rules import Rules
from appliance.model.scene import TEAMS, Area, Colour, Tiles, honeycomb

_TILE, _MOST_TILES = 0.36, 600
_OVERHANG = 0.4  # metres beyond the area, which a circle paints from inside it
_MOVING, _SPRINT = 0.2, 2.2  # m/s
_EMPTY_SECONDS = 0.7  # for which a circle does not paint after a touch or a sprint
_DRYING_SECONDS = 1.0  # before a tile can change again, so that nobody fights over one spot
_COLOURS: tuple[Colour | None, ...] = (*TEAMS, None)


class Paint(Rules):
    has_teams, largest_radius = True, 0.38

    def start(self) -> None:
        x, y, width, depth = self.area
        more = min(_OVERHANG, min(width, depth) / 6)
        self._canvas = Area(x - more, y - more, width + 2 * more, depth + 2 * more)
        self._size = max(_TILE, math.sqrt(width * depth / _MOST_TILES))
        self._places = np.array(honeycomb(self._canvas, self._size))
        self._teams = np.full(len(self._places), -1)
        self._dry_at = np.zeros(len(self._places))
        self._filled_at: dict[Contestant, float] = {}

    def play(self, dt: float) -> None:
        self._empty_brushes()
        moving = (one for one in self.players if one.track.measured and one.speed > _MOVING)
        if painters := [one for one in moving if not one.is_hollow]:
            places, reaches = np.array([one.at for one in painters]), [p.reach for p in painters]
            gaps = np.abs(self._places[:, None] - places) - reaches
            teams = np.array([one.team == TEAMS[1] for one in painters])[gaps.argmin(axis=1)]
            is_new = (gaps.min(axis=1) <= 0) & (teams != self._teams) & (self._dry_at <= self.t)
            self._teams[is_new], self._dry_at[is_new] = teams[is_new], self.t + _DRYING_SECONDS
        if int(self.t + dt / 2) > int(self.t - dt / 2):  # once a second, so that it can be read
            for number, team in enumerate(TEAMS):
                if gain := round(100 * np.mean(self._teams == number)) - self.points[team]:
                    self.score(team, gain)

    def draw(self) -> Iterator[Tiles]:
        yield Tiles(self._canvas, self._size, tuple(_COLOURS[n] for n in self._teams.tolist()))

    def _empty_brushes(self) -> None:
        """A far slower child cannot dodge, so theirs is never empty."""
        places = np.array([one.at for one in self.players])
        radii = np.array([one.radius for one in self.players])
        touches = (np.abs(places[:, None] - places) < radii[:, None] + radii).sum(axis=1) - 1
        for player, is_touched in zip(self.players, touches.tolist(), strict=True):
            if (is_touched and player.slowness < 1) or abs(player.person.velocity) > _SPRINT:
                self._filled_at[player] = self.t + _EMPTY_SECONDS
            player.is_hollow = self.t < self._filled_at.get(player, 0.0)
