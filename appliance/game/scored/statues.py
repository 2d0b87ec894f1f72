"""A cool-down. Whoever moves to the music and keeps still when it stops earns the group a star."""

from collections.abc import Iterator

from appliance.game.scored.player import Contestant
from appliance.game.scored.rules import Rules
from appliance.game.scored.shapes import ground, icon
from appliance.model.scene import Colour, Shape

_MUSIC_SECONDS = 5.0, 9.0  # the least and the most
_STOPPING_SECONDS, _SLOW_STOPPING_SECONDS = 1.2, 0.8  # the second is added for a far slower child
_STILL_SECONDS, _PRAISE_SECONDS = 4.5, 1.0
_SWAY = 0.25  # metres that a head may move. Whoever went farther to the music has danced


class Statues(Rules):
    def start(self) -> None:
        self._places: dict[Contestant, complex] = {}  # as the music, or the stillness, began
        self._statues: set[Contestant] = set()
        self._strike_up()

    def play(self, dt: float) -> None:
        if self.has_music:
            for player in self.players:
                if abs(self._places.setdefault(player, player.at) - player.at) > _SWAY:
                    self._statues.add(player)
            if self.t >= self._ends_at:
                self.has_music, self._stopped_at, self._places = False, self.t, {}
        elif self.t - self._stopped_at < _STILL_SECONDS:
            self._watch()
        elif self._statues:
            for player in self.players:
                if player in self._statues:
                    self.score(player)
                    self.cheer(player.at)
            self._statues = set()
        elif self.t - self._stopped_at >= _STILL_SECONDS + _PRAISE_SECONDS:
            self._strike_up()

    def draw(self) -> Iterator[Shape]:
        """The floor shows the music too, for a deaf child or a silent box."""
        yield ground("green" if self.has_music else "purple")
        name = "fa:music" if self.has_music else "fa:hand"
        colour: Colour = "yellow" if self.has_music else "white"
        for across, up in ((0.5, 0.5), (0, 0), (0, 1), (1, 0), (1, 1)):
            height = min(1.4 if across == 0.5 else 0.7, self.area.depth / 3)
            yield icon(complex(*self.area.at(across, up)), height, name, colour, bright=True)

    def _strike_up(self) -> None:
        """The last stop ends with the round."""
        last = self.seconds - _STILL_SECONDS - _PRAISE_SECONDS / 2
        ends_at = self.t + self.random.uniform(*_MUSIC_SECONDS)
        is_last = last - ends_at < _STILL_SECONDS + _PRAISE_SECONDS + _MUSIC_SECONDS[0] / 2
        self.has_music, self._ends_at = True, last if is_last else ends_at
        self._places, self._statues = {}, set()

    def _watch(self) -> None:
        """Nothing shows who wobbled. A guessed position is given the benefit of the doubt."""
        for player in self.players:
            stopping = _STOPPING_SECONDS + _SLOW_STOPPING_SECONDS * player.slowness
            if player.track.measured and self.t - self._stopped_at >= stopping:
                place = self._places.setdefault(player, player.at)
                if abs(player.at - place) > _SWAY:
                    self._statues.discard(player)
