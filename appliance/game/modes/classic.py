"""Classic tag, as in section 5 of the tag paper: one tagger, and roles that swap at a tag."""

from appliance.events import Event
from appliance.game.player import Player
from appliance.settings.play import GameSettings


class Rules:
    round_seconds: float | None = None  # of play, after which the round ends
    break_seconds = 4.0  # between rounds

    def __init__(self, settings: GameSettings) -> None:
        self.settings = settings

    def taggers(self, players: int) -> int:
        """How many a group of two or more has."""
        return 1

    def tag(self, t: float, tagger: Player, runner: Player) -> str:
        """What a tag does. Returns its cause, for the log."""
        tagger.become("runner", t)
        runner.become("tagger", t)
        return "circles_touched"

    def step(self, t: float, players: list[Player]) -> list[Event]:
        """Whatever else happens in a tick of play, after its tags."""
        return []

    def ending(self, players: list[Player]) -> str | None:
        """Why the round is over before its time, if it is."""
        return None
