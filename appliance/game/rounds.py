"""Play in one mode: the countdown, the tags, the end of a round and the break after it."""

import math
from typing import Literal

from appliance.game.roster import Roster
from appliance.game.tag.modes import Classic
from appliance.game.tag.taggers import Taggers
from appliance.model.events import Event

_GATHERING_SECONDS = 1.0  # so that the first tagger is drawn from all who come in together


class Rounds:
    def __init__(self, rules: Classic, roster: Roster, taggers: Taggers) -> None:
        self._rules, self._roster, self._taggers = rules, roster, taggers
        self.phase: Literal["idle", "countdown", "playing", "round_over"] = "idle"
        self._until = self._draw_at = self._held_at = -math.inf
        self._played, self._is_round_on = 0.0, False
        taggers.clear()

    @property
    def round_left(self) -> float | None:
        limit = self._rules.round_seconds
        return limit - self._played if limit and (self._played or self.phase == "playing") else None

    def seconds_left(self, t: float) -> float | None:
        is_waiting = self.phase in ("countdown", "round_over")
        return max(self._until - t, 0.0) if is_waiting else self.round_left

    def hold(self, t: float) -> None:
        """In place of `step`, while play stands still. It goes on with a whole countdown."""
        if self.phase == "playing":
            self._held_at = t
        if self.phase in ("countdown", "playing"):
            self._count_down(t)

    def step(self, t: float, dt: float) -> list[Event]:
        if self.phase == "round_over" and t < self._until:
            return []
        players = len(self._roster.players)
        if self.phase in ("idle", "round_over") and players >= 2:
            self._count_down(t)
            self._played, self._draw_at = 0.0, t + _GATHERING_SECONDS
        wanted = self._rules.taggers(players) if players >= 2 and t >= self._draw_at else 0
        events = self._taggers.fill(t, wanted)
        if players < 2 and not self._taggers.count:
            events += self._end_round(t, "too_few_players")
            self.phase = "idle"
        elif self.phase == "playing":
            events += self._play(t, dt)
        elif t >= self._until and self._taggers.count:
            self.phase = "playing"
            for tagger in self._roster.having("tagger"):
                tagger.set_off(t, self._roster.everyone)
            resumed = Event(t, "round_resumed", "countdown", since=self._held_at)
            events.append(resumed if self._is_round_on else Event(t, "round_started", "countdown"))
            self._is_round_on = True
        return events

    def _count_down(self, t: float) -> None:
        self.phase, self._until = "countdown", t + self._rules.settings.countdown

    def _play(self, t: float, dt: float) -> list[Event]:
        players, limit = self._roster.everyone, self._rules.round_seconds
        self._played += dt
        for player in players:
            player.seconds_in_role += dt
            player.as_tagger += dt * (player.role == "tagger")
        events = self._tag(t) + self._rules.step(t, players)
        is_time_up = limit and self._played >= limit
        if ending := "time_up" if is_time_up else self._rules.ending(players):
            events += self._end_round(t, ending)
            self.phase, self._until = "round_over", t + self._rules.break_seconds
        return events

    def _end_round(self, t: float, cause: str) -> list[Event]:
        was_on, self._is_round_on, self._played = self._is_round_on, False, 0.0
        self._taggers.clear()
        return [Event(t, "round_ended", cause)] if was_on else []

    def _tag(self, t: float) -> list[Event]:
        """The first touches count, and nobody is in two tags of one tick."""
        players = self._roster.everyone
        runners = [one for one in players if one.is_fair_game(t)]
        touches = [
            (when, math.dist(tagger.place, runner.place), tagger.id, runner.id)
            for tagger in self._roster.having("tagger")
            for runner in tagger.prey_among(t, runners)
            if (when := tagger.touches(runner)) is not None
        ]
        events, taken = [], set[int]()
        for *_, by, tagged in sorted(touches):
            if taken.isdisjoint((by, tagged)):
                taken |= {by, tagged}
                tagger, runner = self._roster.players[by], self._roster.players[tagged]
                events.append(Event(t, "tag", self._rules.tag(t, tagger, runner), tagged, by))
                tagger.seconds_in_role = 0.0
                for player in (tagger, runner):
                    player.set_off(t, players)
        return events
