"""Runs a game's `Rules` for the host: teams, the score and its events, the ending, and failure."""

import logging
import math
import random
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

from appliance.faults.table import Fault
from appliance.game.player import Player
from appliance.game.protocol import RoundTimes
from appliance.game.roster import Roster
from appliance.game.scored.player import Contestant
from appliance.game.scored.rules import Rules
from appliance.game.scored.teams import Teams
from appliance.game.solo_target import SoloTarget
from appliance.model.assessment import PlayAssessment
from appliance.model.events import Event
from appliance.model.scene import (
    MOMENT_SECONDS,
    TEAMS,
    Area,
    Ending,
    Hint,
    Moment,
    MomentKind,
    Phase,
    Scene,
    Score,
    Shape,
    Team,
    Tiles,
)
from appliance.model.tracks import Correction
from appliance.site.schema import Site

WALL_CLEARANCE = 1.0  # metres from the line to whatever is placed, or a fifth of a small field

_CHEERING_SECONDS, _EXPLAINING_SECONDS = 6.0, 3.0
_ALONE_SECONDS = 3.0  # for which a round goes on with one player, since the others may be back
_MOST_MOMENTS = 40
_GROWTH = 0.1  # m/s, of a circle's radius

logger = logging.getLogger(__name__)


def hosted(rules: type[Rules], settings: Any = None) -> type["ScoredGame"]:
    """A game that the host can run."""
    return type(rules.__name__, (ScoredGame,), {"rules": rules, "settings": settings})


class ScoredGame:
    player_type: ClassVar[type[Player]] = Contestant
    rules: ClassVar[type[Rules]]
    settings: ClassVar[Any]

    def __init__(self, site: Site, roster: Roster[Contestant], rng: random.Random) -> None:
        self._site, self._roster, self._rng = site, roster, rng
        self._teams, self._solo_target = Teams(rng), SoloTarget(roster.area, rng)
        self._told: dict[Contestant, tuple[int, Team | None]] = {}  # what the log last said
        self.round: Rules | None = None
        self._result: Score | None = None
        self._best = 0
        self._shapes: tuple[Shape, ...] = ()
        self._tiles: Tiles | None = None
        self._moments: list[Moment] = []
        self._t, self._company_at, self._is_result_due = 0.0, -math.inf, False
        self._has_music, self._ended_at = False, -math.inf
        self._seconds_left = site.game.round_seconds
        self._language: str = site.display.language
        self.faults: list[Fault] = []

    def reset(self, mode: str) -> RoundTimes:
        self._mode, self._company_at = mode, -math.inf
        if self.round:
            self._result = replace(_score_of(self.round), ending=self._ending(self.round))
            self.round, self._is_result_due, self._ended_at = None, True, self._t
        self._teams.clear()
        return RoundTimes(self._site.game.round_seconds, _CHEERING_SECONDS, _EXPLAINING_SECONDS)

    def follow(self, t: float, corrections: Sequence[Correction]) -> list[Event]:
        self._t = t
        self._solo_target.keep_to(self._roster.area)
        return []

    def cast(self, t: float, players: int) -> list[Event]:
        if players >= 2:
            self._company_at, self._result = t, None
        if not (self.rules.has_teams and self.is_cast):
            return []
        self._teams.update(t, self._roster.everyone, self.round.points if self.round else {})
        told, self._told = self._told, {one: (one.id, one.team) for one in self._roster.everyone}
        return [
            Event(t, "team_joined", str(one.team), one.id)
            for one, now in self._told.items()
            if told.get(one) != now
        ]

    @property
    def is_cast(self) -> bool:
        return self._t - self._company_at < _ALONE_SECONDS

    def start(self, t: float) -> None:
        if not self.round:
            self._shapes, self._tiles = (), None
            for player in self._roster.everyone:
                player.is_hollow = False

    def play(self, t: float, dt: float) -> tuple[list[Event], str | None]:
        try:
            if self._roster.players:
                self._play(dt)
        except (Exception, SystemExit) as error:
            logger.exception("the game %s failed", self._mode)
            self.round, self.faults = None, [dropped(self._mode, error)]
        if not (round_ := self.round):
            return [], None
        events = [
            Event(t, "score", side or "all", player.id if player else None, points)
            for side, player, points in round_.pending_scores
        ]
        for at, is_loud in round_.pending_cheers:
            kind: MomentKind = ("goal" if round_.has_teams else "cheer") if is_loud else "point"
            self._moments.append(Moment(t, kind, at.real, at.imag))
        round_.pending_scores, round_.pending_cheers = [], []
        return events, "goal_reached" if (round_.progress or 0) >= 1 else None

    def steer(
        self, t: float, dt: float, phase: Phase, events: list[Event], assessment: PlayAssessment
    ) -> list[Event]:
        players, added = self._roster.everyone, []
        if phase == "idle":
            self._result, self._told = None if not self._is_result_due else self._result, {}
            for player in players:
                player.team, player.boost = None, 1.0
            added += self._solo_target.play(t, players)
            self._moments += [Moment(t, "spark", *players[0].place) for _ in added]
        if self._is_result_due and (result := self._result):
            self._is_result_due, self._told = False, {}
            added.append(Event(t, "result", str(result.ending), other=sum(result.points)))
        has_music = phase == "playing" and bool(self.round and self.round.has_music)
        if has_music != self._has_music:
            self._has_music = has_music
            added.append(Event(t, "music", "on" if has_music else "off"))
        radius = min(self._roster.radius, self.rules.largest_radius)
        for player in players:
            change = radius - player.radius
            player.radius += min(max(change, -_GROWTH * dt), _GROWTH * dt)
        return added

    def draw(self, scene: Scene, events: list[Event]) -> Scene:
        """Signs need the floor to themselves, so the game's shapes show only during play."""
        self._moments = [one for one in self._moments if scene.t - one.t < MOMENT_SECONDS]
        del self._moments[:-_MOST_MOMENTS]
        is_over = scene.phase == "round_over"
        is_cheered = is_over and scene.t - self._ended_at < _CHEERING_SECONDS + 0.1
        self._language = scene.choices.language or self._site.display.language
        if scene.phase == "playing" and scene.seconds_left is not None:
            self._seconds_left = scene.seconds_left  # staff, a lesson or a turn may change it
        is_on = scene.phase == "playing" and self.round is not None
        return replace(
            scene,
            circles=tuple(
                one.drawn_as("runner", float(is_on and one.is_hollow), team=one.team)
                for one in self._roster.everyone
            ),
            spark=self._solo_target.place if scene.phase == "idle" else None,
            moments=tuple(self._moments),
            shapes=self._shapes if is_on else (),
            tiles=self._tiles if self.round or (is_over and self._result) else None,
            score=_score_of(self.round) if self.round else self._result if is_cheered else None,
            has_music=self._has_music,
            hint=self._hint(),
        )

    def _hint(self) -> Hint:
        words = self.rules.hint
        return Hint(self.rules.icon, words.get(self._language) or words.get("en", ""))

    def _play(self, dt: float) -> None:
        before, area = self.round, _clear_of_walls(self._roster.area)
        if before and before.area == area:
            round_ = before
        else:
            round_ = self.rules(area, self._rng, self.settings)
            if before:
                round_.t, round_.points, round_.progress = before.t, before.points, before.progress
        self.round, round_.players, round_.language = round_, self._roster.everyone, self._language
        round_.seconds = round_.t + max(self._seconds_left, dt)
        drawn = list(round_.tick(dt, round_ is not before))
        self._shapes = tuple(one for one in drawn if not isinstance(one, Tiles))
        self._tiles = next((one for one in drawn if isinstance(one, Tiles)), None)

    def _ending(self, round_: Rules) -> Ending:
        if round_.has_teams:
            blue, orange = round_.points.values()
            return "draw" if blue == orange else TEAMS[blue < orange]
        best, self._best = self._best, max(self._best, round_.points[None])
        if (round_.progress or 0) >= 1:
            return "goal_reached"
        return "record" if 0 < best < self._best else "finished"


def dropped(mode: str, error: BaseException) -> Fault:
    cause = " ".join(f"{type(error).__name__}: {error}".split())
    return Fault("game-dropped", f"{mode}: {cause:.300}")


def _score_of(round_: Rules) -> Score:
    progress = None if round_.progress is None else min(max(float(round_.progress), 0.0), 1.0)
    return Score(tuple(round_.points.values()), progress)


def _clear_of_walls(area: Area) -> Area:
    across, up = (min(WALL_CLEARANCE, side / 5) for side in (area.width, area.depth))
    return Area(area.x + across, area.y + up, area.width - 2 * across, area.depth - 2 * up)
