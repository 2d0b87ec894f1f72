"""A warm-up. Each child has a star of their own to fetch, so no two run for the same one."""

import math
from collections.abc import Iterator

from appliance.game.scored.player import Contestant
from appliance.game.scored.rules import Rules
from appliance.game.scored.shapes import icon
from appliance.model.scene import Shape

_SECONDS_A_STAR = 4.0  # a group that is this quick reaches its goal as the time runs out
_RADIUS = 0.15  # of what must be touched
_FAR, _NEAR = 2.4, 1.2  # metres to a child's next star: with room to run, and without or if slow
_BETWEEN_SECONDS, _WAITING_SECONDS = 1.0, 10.0
_APPEARING_SECONDS = 0.3


class Gather(Rules):
    def start(self) -> None:
        self.progress = self.progress or 0.0
        self._stars: dict[Contestant, complex] = {}
        self._changed_at: dict[Contestant, float] = {}

    def play(self, dt: float) -> None:
        self._stars = {one: self._stars[one] for one in self.players if one in self._stars}
        for player, at in list(self._stars.items()):
            age = self.t - self._changed_at[player]
            is_fetched = age >= _APPEARING_SECONDS and player.reaches(at, _RADIUS)
            if is_fetched:
                self.score(player)
                self.cheer(at)
                # By shares, so that the goal follows the group as children come and go.
                share = _SECONDS_A_STAR / self.seconds / len(self.players)
                self.progress = (self.progress or 0.0) + share
            if is_fetched or age >= _WAITING_SECONDS:
                del self._stars[player]
                self._changed_at[player] = self.t
        for player in self.players:
            waited = self.t - self._changed_at.get(player, -_BETWEEN_SECONDS)
            if player not in self._stars and waited >= _BETWEEN_SECONDS:
                self._place_star(player)
                break  # one a tick

    def draw(self) -> Iterator[Shape]:
        for player, at in self._stars.items():
            yield icon(at, 0.4 + 0.8 * player.radius, "star", "yellow", bright=True, owner=player)

    def _place_star(self, player: Contestant) -> None:
        """Away from the other stars, and from the ways that lead to them."""
        ways = [(one.at + at) / 2 for one, at in self._stars.items()]
        room = math.sqrt(self.area.width * self.area.depth / len(self.players))
        distance = max(min(1.3 * room, _FAR) * (1 - player.slowness), _NEAR)
        self._stars[player] = self.free_place(player, distance, [*self._stars.values(), *ways])
        self._changed_at[player] = self.t
