"""Timed rounds, for a class that takes turns."""

from appliance.game.modes import classic
from appliance.settings.play import GameSettings


class Rules(classic.Rules):
    def __init__(self, settings: GameSettings) -> None:
        super().__init__(settings)
        self.round_seconds, self.break_seconds = settings.round_seconds, settings.break_seconds
