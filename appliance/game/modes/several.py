"""Several taggers, so that nobody in a large group waits long to be chased."""

from appliance.game.modes import classic


class Rules(classic.Rules):
    def taggers(self, players: int) -> int:
        """Two from 4 players, three from 10, four from 16."""
        return 1 + (players + 2) // 6
