"""Sending a game's events as OSC messages, for light and sound desks."""

from collections.abc import Iterable

from appliance.model.events import Event, Kind
from appliance.site.venue import OSC_PORT
from appliance.venue.udp import UdpSender, osc_message

# Each address, and the event's fields that are its arguments. Judgements of a child stay private.
MESSAGES: dict[Kind, tuple[str, ...]] = {
    "game_started": ("game/start",),
    "game_ended": ("game/end", "cause"),
    "mode": ("mode", "cause"),
    "round_started": ("round/start",),
    "round_resumed": ("round/resume",),
    "round_ended": ("round/end", "cause"),
    "paused": ("pause", "cause"),
    "resumed": ("resume", "cause"),
    "joined": ("join", "player"),
    "left": ("leave", "player"),
    "role_changed": ("role", "player", "cause"),
    "tag": ("tag", "player", "other"),
    "team_joined": ("team", "player", "cause"),
    "score": ("score", "cause", "other", "player"),
    "result": ("result", "cause", "other"),
    "music": ("music", "cause"),
}
_NOBODY = -1


class OscSender(UdpSender):
    usual_port, fault_code = OSC_PORT, "osc-unsent"

    def send(self, event: Event) -> bool:
        """Whether it is dealt with. If not, it should be given again."""
        if event.kind not in MESSAGES:
            return True
        address, *fields = MESSAGES[event.kind]
        values = [_NOBODY if (one := getattr(event, name)) is None else one for name in fields]
        types = "".join("s" if name == "cause" else "i" for name in fields)
        return self._send(self._socket, osc_message(f"/tagfloor/{address}", types, values))


class EventRelay:
    """Passes each numbered event on once, however often it is given. It outlasts its senders."""

    def __init__(self) -> None:
        self.sent = 0  # the last event's number
        self._is_game_on = False

    def send(self, sender: OscSender, events: Iterable[tuple[int, Event]]) -> None:
        for number, event in events:
            if number > self.sent:
                if not self._send(sender, event):
                    return
                self.sent = number

    def end_game(self, sender: OscSender) -> None:
        """For an engine that has gone, so that no desk is left in the middle of a game."""
        if self._is_game_on:
            self._send(sender, Event(0.0, "game_ended", "engine_stopped"))

    def _send(self, sender: OscSender, event: Event) -> bool:
        is_sent = sender.send(event)
        # Any event but these shows that a game is on, also to a relay that missed its start.
        if is_sent and event.kind in MESSAGES.keys() - {"mode", "paused", "resumed"}:
            self._is_game_on = event.kind != "game_ended"
        return is_sent
