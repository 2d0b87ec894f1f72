"""Freeze tag. The tagged freeze until a runner frees them, and nobody is out for long."""

from appliance.events import Event
from appliance.game.modes import classic
from appliance.game.player import Player

_SETTING_SECONDS = 1.0  # or whoever ran beside them would undo the tag unseen
_MELTING_SECONDS = 15.0


class Rules(classic.Rules):
    round_seconds = 45.0

    def taggers(self, players: int) -> int:
        return 1 + players // 7

    def tag(self, t: float, tagger: Player, runner: Player) -> str:
        runner.become("frozen", t)
        return "frozen"

    def step(self, t: float, players: list[Player]) -> list[Event]:
        events = []
        runners = [one for one in players if one.role == "runner"]
        for player in players:
            if player.role == "frozen" and player.spell >= _SETTING_SECONDS:
                rescuer = next((one.id for one in runners if one.touches(player) is not None), None)
                if rescuer is not None or player.spell >= _MELTING_SECONDS:
                    player.become("runner", t)
                    cause = "melted" if rescuer is None else "rescued"
                    events.append(Event(t, "thawed", cause, player.id, rescuer))
        return events

    def ending(self, players: list[Player]) -> str | None:
        roles = {player.role for player in players}
        return "all_frozen" if "frozen" in roles and "runner" not in roles else None
