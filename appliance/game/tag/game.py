"""Tag: who is the tagger, the tags themselves, and something to do alone."""

import math
import random
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from appliance.faults.table import Fault
from appliance.game.player import Player
from appliance.game.protocol import RoundTimes
from appliance.game.roster import Roster
from appliance.game.solo_target import SoloTarget
from appliance.game.tag.modes import RULES, Classic
from appliance.game.tag.player import TagPlayer
from appliance.game.tag.steering.steering import Steering
from appliance.game.tag.taggers import Taggers
from appliance.model.assessment import PlayAssessment
from appliance.model.events import TROUBLES, Event
from appliance.model.scene import MOMENT_SECONDS, Moment, MomentKind, Phase, Point, Scene
from appliance.model.tracks import Correction
from appliance.site.schema import Site

_REMEMBERED_TAGS = 100
_MOMENTS: dict[str, MomentKind] = {
    "tag": "tag",
    "thawed": "rescue",
    "power_up_taken": "power_up",
    "spark_caught": "spark",
}


class Tag:
    player_type: ClassVar[type[Player]] = TagPlayer

    def __init__(self, site: Site, roster: Roster[TagPlayer], rng: random.Random) -> None:
        self._settings, self._roster, self._rules = site.game, roster, Classic()
        self._solo_target, self._taggers = SoloTarget(roster.area, rng), Taggers(roster, rng)
        self._steering = Steering(site, roster, self._taggers, rng)
        self._tags: deque[Event] = deque(maxlen=_REMEMBERED_TAGS)
        self._moments: list[Moment] = []

    def reset(self, mode: str) -> RoundTimes:
        self._rules = RULES[mode]()
        self._taggers.clear()
        return self._rules.times(self._settings)

    def follow(self, t: float, corrections: Sequence[Correction]) -> list[Event]:
        self._solo_target.keep_to(self._roster.area)
        events, players = [], self._roster.players
        for _, one, other, since in corrections:
            pair = [players[number] for number in (one, other) if number in players]
            self._taggers.give_back(t, pair, since)
            events += [
                Event(t, "tag_flagged", "identities_swapped", tag.player, tag.other, since=tag.t)
                for tag in self._tags
                if tag.t >= since and {tag.player, tag.other} & {one, other}
            ]
        self._taggers.notice_departures(t)
        return events

    def cast(self, t: float, players: int) -> list[Event]:
        return self._taggers.fill(t, self._rules.taggers(players) if players >= 2 else 0)

    @property
    def is_cast(self) -> bool:
        return bool(self._taggers.count)

    def start(self, t: float) -> None:
        for tagger in self._taggers.playing:
            tagger.set_off(t, self._roster.everyone)

    def play(self, t: float, dt: float) -> tuple[list[Event], str | None]:
        players = self._roster.everyone
        for player in players:
            player.seconds_in_role += dt
            player.as_tagger += dt * (player.role == "tagger")
        self._tags += (tags := self._tag(t))
        return tags + self._rules.step(t, players), self._rules.ending(players)

    def steer(
        self, t: float, dt: float, phase: Phase, events: list[Event], assessment: PlayAssessment
    ) -> list[Event]:
        if phase == "playing":
            return self._steering.step(t, dt, events, assessment)
        caught = self._solo_target.play(t, self._roster.everyone) if phase == "idle" else []
        self._steering.rest(t, dt, events)
        return caught

    def draw(self, scene: Scene, events: list[Event]) -> Scene:
        t, steering = scene.t, self._steering
        self._moments = [one for one in self._moments if t - one.t < MOMENT_SECONDS]
        for event in events:
            if event.kind in _MOMENTS and event.player is not None:
                self._moments.append(Moment(t, _MOMENTS[event.kind], *self._place_of(event)))
        return replace(
            scene,
            circles=tuple(player.circle(t) for player in self._roster.everyone),
            spark=self._solo_target.place if scene.phase == "idle" else None,
            arrows=steering.arrows.shown,
            power_ups=steering.power_ups.shown,
            moments=tuple(self._moments),
            pace=steering.pace.level,
        )

    @property
    def faults(self) -> list[Fault]:
        troubles = sorted(TROUBLES[kind] for kind in self._steering.staff_alert.kinds)
        return [Fault("play-broken-down", "; ".join(troubles))] if troubles else []

    def _place_of(self, event: Event) -> Point:
        """Where the two circles met, or where the one player is."""
        players = [one for one in self._roster.everyone if one.id in (event.player, event.other)]
        one, other = players[0], players[-1]
        share = one.radius / (one.radius + other.radius)
        x, y = (a + share * (b - a) for a, b in zip(one.place, other.place, strict=True))
        return x, y

    def _tag(self, t: float) -> list[Event]:
        """The first touches count, and nobody is in two tags of one tick."""
        players = self._roster.everyone
        runners = [one for one in players if one.is_fair_game(t)]
        touches = [
            (when, math.dist(tagger.place, runner.place), tagger.id, runner.id)
            for tagger in self._taggers.playing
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
