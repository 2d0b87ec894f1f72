"""An arrow from a tagger to a player who is being left out."""

import math
from typing import NamedTuple

from appliance.game.tag.player import TagPlayer
from appliance.game.tag.steering.stats import troubled
from appliance.model.assessment import PlayAssessment
from appliance.model.events import Event

_UNCHASED_SECONDS = 2.0
_RARELY = 0.9  # of the time that the average player is chased
_FRESH_SECONDS = 6.0  # after so long a spell, a tagger is better off with whoever is nearest
_SHOWN_SECONDS, _BETWEEN_SECONDS = 6.0, 1.0
_RESPITE_SECONDS = 7.0  # before the same runner gets another, so that nobody is hounded


class _Arrow(NamedTuple):
    tagger: TagPlayer
    runner: TagPlayer
    cause: str
    until: float


class Arrows:
    """Shows one arrow at a time, which stays on its runner when the tagger changes."""

    def __init__(self) -> None:
        self._arrow: _Arrow | None = None
        self._last_runner: TagPlayer | None = None
        self._ended_at = -math.inf

    @property
    def shown(self) -> tuple[tuple[int, int], ...]:
        return ((self._arrow.tagger.id, self._arrow.runner.id),) if self._arrow else ()

    def clear(self) -> None:
        self._arrow = None

    def step(self, t: float, players: list[TagPlayer], assessment: PlayAssessment) -> list[Event]:
        is_rested = t - self._ended_at >= _BETWEEN_SECONDS
        if arrow := self._arrow:
            self._last_runner, self._ended_at = arrow.runner, t
            taggers = _followers(players, arrow.cause)
            if not (t < arrow.until and taggers and arrow.runner in _targets(t, players)):
                self._arrow = None
            elif arrow.tagger not in taggers:
                self._arrow = arrow._replace(tagger=min(taggers, key=arrow.runner.gap_to))
        elif is_rested and (arrow := self._aim(t, players, assessment)):
            self._arrow = arrow
            return [Event(t, "arrow", arrow.cause, arrow.runner.id, arrow.tagger.id)]
        return []

    def _aim(self, t: float, players: list[TagPlayer], assessment: PlayAssessment) -> _Arrow | None:
        spared = self._last_runner if t - self._ended_at < _RESPITE_SECONDS else None
        runners = [one for one in _targets(t, players) if one is not spared]
        left_out = troubled(assessment, "left_out")
        chased = sum(one.stats.chased for one in players)
        rarely_chased = [
            one
            for one in runners
            if one.stats.chased < _RARELY * chased / len(players)
            and one.stats.unchased >= _UNCHASED_SECONDS
        ]
        for cause, choices in (
            ("left_out", [one for one in runners if one.id in left_out]),
            ("not_chasing", runners if troubled(assessment, "not_chasing") else []),
            ("rarely_chased", rarely_chased),
        ):
            if choices and (taggers := _followers(players, cause)):
                runner = min(choices, key=lambda one: one.stats.chased)
                return _Arrow(min(taggers, key=runner.gap_to), runner, cause, t + _SHOWN_SECONDS)
        return None


def _targets(t: float, players: list[TagPlayer]) -> list[TagPlayer]:
    return [one for one in players if one.is_fair_game(t)]


def _followers(players: list[TagPlayer], cause: str) -> list[TagPlayer]:
    longest = _FRESH_SECONDS if cause == "rarely_chased" else math.inf
    return [one for one in players if one.role == "tagger" and one.seconds_in_role < longest]
