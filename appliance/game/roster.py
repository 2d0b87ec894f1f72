"""Who is playing: those on the field who neither wait for their turn nor help another."""

import math
from collections.abc import Mapping
from typing import Generic, TypeVar

from appliance.game.attendance import AWAY_SECONDS, Person, exchange
from appliance.game.player import Player
from appliance.model.events import Event
from appliance.site.schema import Site

_AMPLE_ROOM = 4.5  # square metres for each player, under which everything shrinks
_SMALLEST_SCALE = 2 / 3
_SMALLEST_RADIUS = 0.3  # two of them still touch before bodies do

P = TypeVar("P", bound=Player)


class Roster(Generic[P]):
    def __init__(self, site: Site, player_type: type[P]) -> None:
        self._site, self._player_type = site, player_type
        self.area = site.field.area  # the lit part of the field, where things may be placed
        self.players: dict[int, P] = {}
        self.away: dict[int, P] = {}  # who may be back soon
        self.departures: list[tuple[P, str]] = []  # of the last update, with the cause

    @property
    def everyone(self) -> list[P]:
        return list(self.players.values())

    @property
    def crowding(self) -> float:
        """0 while all have ample room, and 1 on a full field."""
        room = self.area.width * self.area.depth / max(len(self.players), 1)
        return min(max((1 - math.sqrt(room / _AMPLE_ROOM)) / (1 - _SMALLEST_SCALE), 0.0), 1.0)

    @property
    def scale(self) -> float:
        """Of circles and effects."""
        return 1 - (1 - _SMALLEST_SCALE) * self.crowding * self._site.steering.circles

    @property
    def radius(self) -> float:
        """A circle's usual one, with so many players."""
        radius = self._site.game.radius
        return max(radius * self.scale, min(radius, _SMALLEST_RADIUS))

    def exchange_ids(self, one: int, other: int, t: float) -> list[Event]:
        """Everything else stays with each body, so that no circle seems to cross the field."""
        before = set(self.players)
        exchange(self.players, one, other)
        exchange(self.away, one, other)
        left = [Event(t, "left", "identities_swapped", n) for n in before - self.players.keys()]
        joined = [Event(t, "joined", "identities_swapped", n) for n in self.players.keys() - before]
        return left + joined

    def update(
        self, t: float, playing: Mapping[int, Person], causes: Mapping[int, str]
    ) -> list[Event]:
        """`causes` says why anyone who played is not among them."""
        events, self.departures = [], []
        for number, player in list(self.players.items()):
            if number in playing:
                player.before, player.track = player.track, playing[number].track
                player.active_at = player.person.active_at
            else:
                self.away[number] = self.players.pop(number)
                self.departures.append((player, causes[number]))
                events.append(Event(t, "left", causes[number], number))
        self.away = {n: one for n, one in self.away.items() if t - one.active_at < AWAY_SECONDS}
        for number, person in playing.items():
            if number not in self.players:
                returning = self.away.pop(number, None)
                player = returning or self._player_type(person, person.track, t, self.radius)
                player.person, player.before, player.track = person, None, person.track
                self.players[number], player.active_at = player, t
                events.append(Event(t, "joined", "on_field", number))
        return events
