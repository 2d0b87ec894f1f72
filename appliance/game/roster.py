"""Who is playing: the tracks that are on the field, and not watching from its edge."""

from collections.abc import Iterable
from typing import Generic, TypeVar

from appliance.game.player import Player
from appliance.model.events import Event
from appliance.model.tracks import Track
from appliance.site.schema import Site

_STEP_OUT = 0.25  # metres beyond the line, so that a head leaning over it still plays
_AWAY_SECONDS = 10.0  # whoever is back by then is no newcomer
_WATCHING_SECONDS, _STANDING_SPEED = 10.0, 0.5


P = TypeVar("P", bound=Player)


class Roster(Generic[P]):
    def __init__(self, site: Site, player_type: type[P]) -> None:
        self._player_type = player_type
        self._field, self._radius = site.field, site.game.radius
        self._edge = min(site.game.edge, min(site.field.size) / 4)
        self.players: dict[int, P] = {}
        self.away: dict[int, P] = {}  # who may be back soon
        self._active_at: dict[P, float] = {}
        self.departures: list[tuple[P, str]] = []  # of the last update, with the cause

    @property
    def everyone(self) -> list[P]:
        return list(self.players.values())

    def exchange_ids(self, one: int, other: int, t: float) -> list[Event]:
        """Everything else stays with each body, so that no circle seems to cross the field."""
        before = set(self.players)
        for known in (self.players, self.away):
            moved = {new: known.pop(old, None) for old, new in ((one, other), (other, one))}
            known.update({number: player for number, player in moved.items() if player})
        left = [Event(t, "left", "identities_swapped", n) for n in before - self.players.keys()]
        joined = [Event(t, "joined", "identities_swapped", n) for n in self.players.keys() - before]
        return left + joined

    def update(self, t: float, tracks: Iterable[Track]) -> list[Event]:
        events, self.departures = [], []
        present = {track.id: track for track in tracks}
        for number, player in list(self.players.items()):
            if cause := self._follow(t, player, present.pop(number, None)):
                self.away[number] = self.players.pop(number)
                self.departures.append((player, cause))
                events.append(Event(t, "left", cause, number))
        for number, player in list(self.away.items()):
            if t - self._active_at[player] >= _AWAY_SECONDS:
                del self.away[number], self._active_at[player]
        for track in present.values():
            edge = 0.0 if track.id in self.away else self._edge
            if track.measured and self._field.contains(track.x, track.y, -edge):
                self._admit(t, track)
                events.append(Event(t, "joined", "on_field", track.id))
        return events

    def _follow(self, t: float, player: P, track: Track | None) -> str | None:
        """Returns why they no longer play, if so."""
        if not track:
            return "lost"
        if not self._field.contains(track.x, track.y, _STEP_OUT):
            return "stepped_out"
        player.before, player.track = player.track, track
        if track.measured:
            player.seen_at, player.seen = t, track
        is_inside = self._field.contains(track.x, track.y, -self._edge)
        if is_inside or player.must_stand or player.speed > _STANDING_SPEED:
            self._active_at[player] = t
        return "watching" if t - self._active_at[player] >= _WATCHING_SECONDS else None

    def _admit(self, t: float, track: Track) -> None:
        returning = self.away.pop(track.id, None)
        player = returning or self._player_type(track, t, self._radius, t, track)
        player.before, player.track, player.seen_at, player.seen = None, track, t, track
        self.players[track.id], self._active_at[player] = player, t
