"""Who is playing: the tracks that are on the field."""

from collections.abc import Iterable
from dataclasses import dataclass

from appliance.events import Event
from appliance.game.contact import Step
from appliance.site import PlayField
from appliance.tracks import Track

_STEP_OUT = 0.25  # metres beyond the line, so that a head leaning over it still plays


@dataclass
class Player:
    track: Track
    joined_at: float
    before: Track | None = None
    protected_until: float = -float("inf")

    @property
    def step(self) -> Step:
        return self.before, self.track


class Roster:
    def __init__(self, field: PlayField) -> None:
        self._field = field
        self.players: dict[int, Player] = {}

    def exchange_ids(self, one: int, other: int) -> None:
        """Everything else stays with each body, so that no circle seems to cross the field."""
        moved = {new: self.players.pop(old, None) for old, new in ((one, other), (other, one))}
        self.players.update({number: player for number, player in moved.items() if player})

    def update(self, t: float, tracks: Iterable[Track]) -> list[Event]:
        events = []
        present = {track.id: track for track in tracks}
        for number, player in list(self.players.items()):
            track = present.pop(number, None)
            if track and self._field.contains(track.x, track.y, _STEP_OUT):
                player.before, player.track = player.track, track
            else:
                del self.players[number]
                events.append(Event(t, "left", "stepped_out" if track else "lost", number))
        for track in present.values():
            if track.measured and self._field.contains(track.x, track.y):
                self.players[track.id] = Player(track, joined_at=t)
                events.append(Event(t, "joined", "on_field", track.id))
        return events
