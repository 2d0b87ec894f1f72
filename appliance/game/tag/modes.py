"""The modes of tag. Each changes what differs from `Classic`."""

from appliance.game.protocol import RoundTimes
from appliance.game.tag.player import TagPlayer
from appliance.model.events import Event
from appliance.site.game import GameSettings

_SETTING_SECONDS = 1.0  # or whoever ran beside them would undo the tag unseen
_MELTING_SECONDS = 15.0


class Classic:
    """As in section 5 of the tag paper: one tagger, and roles that swap at a tag."""

    def times(self, settings: GameSettings) -> RoundTimes:
        return RoundTimes()

    def taggers(self, players: int) -> int:
        """How many a group of two or more has."""
        return 1

    def tag(self, t: float, tagger: TagPlayer, runner: TagPlayer) -> str:
        """What a tag does. Returns its cause, for the log."""
        tagger.become("runner", t)
        runner.become("tagger", t)
        return "circles_touched"

    def step(self, t: float, players: list[TagPlayer]) -> list[Event]:
        """Whatever else happens in a tick of play, after its tags."""
        return []

    def ending(self, players: list[TagPlayer]) -> str | None:
        """Why the round is over before its time, if it is."""
        return None


class Several(Classic):
    """Several taggers, so that nobody in a large group waits long to be chased."""

    def taggers(self, players: int) -> int:
        """Two from 4 players, three from 10, four from 16."""
        return 1 + (players + 2) // 6


class Freeze(Classic):
    """Freeze tag. The tagged freeze until a runner frees them, and nobody is out for long."""

    def times(self, settings: GameSettings) -> RoundTimes:
        return RoundTimes(45.0)

    def taggers(self, players: int) -> int:
        return 1 + players // 7

    def tag(self, t: float, tagger: TagPlayer, runner: TagPlayer) -> str:
        runner.become("frozen", t)
        return "frozen"

    def step(self, t: float, players: list[TagPlayer]) -> list[Event]:
        events = []
        runners = [one for one in players if one.role == "runner"]
        for player in players:
            if player.role == "frozen" and player.seconds_in_role >= _SETTING_SECONDS:
                rescuer = next((one.id for one in runners if one.touches(player) is not None), None)
                if rescuer is not None or player.seconds_in_role >= _MELTING_SECONDS:
                    player.become("runner", t)
                    cause = "melted" if rescuer is None else "rescued"
                    events.append(Event(t, "thawed", cause, player.id, rescuer))
        return events

    def ending(self, players: list[TagPlayer]) -> str | None:
        roles = {player.role for player in players}
        return "all_frozen" if "frozen" in roles and "runner" not in roles else None


class TimedRounds(Classic):
    """Timed rounds, for a class that takes turns."""

    def times(self, settings: GameSettings) -> RoundTimes:
        return RoundTimes(settings.round_seconds, settings.break_seconds)


RULES = {"classic": Classic, "several": Several, "freeze": Freeze, "rounds": TimedRounds}
