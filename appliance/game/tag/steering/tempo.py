"""The pace, which rises while the group stands about."""

from appliance.game.player import Player
from appliance.game.tag.steering.stats import STANDING_SPEED
from appliance.model.assessment import Insight
from appliance.model.events import Event

_SLACK_ACTIVITIES = ("standing", "huddling")
_PATIENCE_SECONDS, _RISING_SECONDS = 3.0, 5.0


class Tempo:
    def __init__(self) -> None:
        self._slack = 0.0  # seconds of standing about, less those of play since

    @property
    def level(self) -> float:
        return max(self._slack - _PATIENCE_SECONDS, 0.0) / _RISING_SECONDS

    def clear(self) -> None:
        self._slack = 0.0

    def step(self, t: float, dt: float, players: list[Player], insight: Insight) -> list[Event]:
        """Speeds count too, since a site's own model may have other names for activities."""
        speeds = [one.speed for one in players if one.role != "frozen"]
        cause = "slow" if sum(speeds) < STANDING_SPEED * len(speeds) else None
        if insight.activity in _SLACK_ACTIVITIES:
            cause = insight.activity
        before, slack = self.level, self._slack + (dt if cause else -dt)
        self._slack = min(max(slack, 0.0), _PATIENCE_SECONDS + _RISING_SECONDS)
        if cause and self.level and not before:
            return [Event(t, "pace_raised", cause)]
        return [Event(t, "pace_settled", "moving")] if before and not self.level else []
