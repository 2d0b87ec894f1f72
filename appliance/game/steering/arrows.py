"""An arrow from a tagger to a player who is being left out."""

import math

from appliance.events import Event
from appliance.game.player import Player
from appliance.game.steering.form import troubled
from appliance.insight import Insight

_BUSY = 999
_UNCHASED_SECONDS = 2.0
_LEFT_OUT_SHARE = 0.85  # of the time that the average player is chased
_SHOWN_SECONDS, _BETWEEN_SECONDS = 6.0, 1.0  # so that nobody is hounded


class Arrows:
    """One at a time. It stays on its runner when the tagger changes."""

    def __init__(self) -> None:
        self.shown: tuple[tuple[int, int], ...] = ()
        self._tagger: Player | None = None
        self._runner: Player | None = None
        self._until = -math.inf
        self._spared: Player | None = None

    def clear(self) -> None:
        self.shown, self._runner = (), None

    def step(self, t: float, players: list[Player], insight: Insight) -> list[Event]:
        taggers = [one for one in players if one.role == "tagger" and one.spell < _BUSY]
        runner, events = self._runner, []
        if runner and not (
            t < self._until and taggers and runner in players and runner.is_fair_game(t)
        ):
            self._spared, self._until, runner = runner, t + _BETWEEN_SECONDS, None
        cause = None
        if not runner and taggers and t >= self._until:
            runner, cause = self._choose(t, players, insight)
        self._runner, self.shown = runner, ()
        if runner:
            if cause or self._tagger not in taggers:
                self._tagger = min(taggers, key=runner.gap_to)
            assert self._tagger
            self.shown = ((self._tagger.id, runner.id),)
            if cause:
                self._until = t + _SHOWN_SECONDS
                events.append(Event(t, "arrow", cause, runner.id, self._tagger.id))
        return events

    def _choose(
        self, t: float, players: list[Player], insight: Insight
    ) -> tuple[Player | None, str | None]:
        runners = [
            one
            for one in players
            if one.is_fair_game(t)
            and (one is not self._spared or t >= self._until + _SHOWN_SECONDS)
        ]
        left_out = troubled(insight, "left_out")
        little = _LEFT_OUT_SHARE * sum(one.form.chased for one in players) / len(players)
        rarely_chased = [
            one
            for one in runners
            if one.form.chased < little and one.form.unchased >= _UNCHASED_SECONDS
        ]
        for cause, choices in (
            ("left_out", [one for one in runners if one.id in left_out]),
            ("rarely_chased", rarely_chased),
            ("not_chasing", runners if troubled(insight, "not_chasing") else []),
        ):
            if choices:
                return min(choices, key=lambda one: one.form.chased), cause
        return None, None
