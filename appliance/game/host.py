"""The host of every game: tracks and commands in, a scene and events out."""

import math
import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from appliance.faults.table import Fault
from appliance.game.attendance import Attendance, Person
from appliance.game.pairs import Pairs
from appliance.game.pauses import Pauses
from appliance.game.programme import FORGOTTEN_SECONDS, Programme
from appliance.game.protocol import Game
from appliance.game.roster import Roster
from appliance.game.rounds import Rounds
from appliance.game.scored.ball import Ball
from appliance.game.scored.game import hosted
from appliance.game.scored.gather import Gather
from appliance.game.scored.islands import Islands
from appliance.game.scored.paint import Paint
from appliance.game.scored.statues import Statues
from appliance.game.tag.game import Tag
from appliance.game.tag.modes import RULES
from appliance.game.turns import Turns
from appliance.model.assessment import PlayAssessment
from appliance.model.events import Event
from appliance.model.scene import Circle, PauseCause, Phase, Scene
from appliance.model.tracks import Correction, Track
from appliance.site.schema import Site

GAMES: dict[str, type[Game]] = {  # by mode
    **dict.fromkeys(RULES, Tag),
    **{rules.__name__.lower(): hosted(rules) for rules in (Gather, Paint, Ball, Islands, Statues)},
}

EMPTY_SECONDS = 10.0  # with nobody on the field, after which the game is over
CLOSING_SECONDS = 30.0  # without play, so that nobody is running when the floor goes dark

_LONGEST_STEP = 0.25  # a stall is not counted as play
_SHORTEST_ROUND = 10.0  # seconds; a turn or a game with less left begins no other round
_CHEER_SECONDS = 5.0  # of a rest, in which the last round's ending is still shown
_STAND_IN = "classic"  # for a game that has been dropped
_NO_ASSESSMENT = PlayAssessment()


class Host:
    """Runs any game. Changes to `mode`, `is_closing` and `pauses` act at the next step."""

    def __init__(
        self, site: Site, seed: int, installed: Mapping[str, type[Game] | Fault] | None = None
    ) -> None:
        """`installed` has other packages' games by mode, or why they cannot be played."""
        games = {**GAMES, **(installed or {})}
        self._games = {mode: one for mode, one in games.items() if not isinstance(one, Fault)}
        self.dropped = {mode: one for mode, one in games.items() if isinstance(one, Fault)}
        self.site, self.pauses = site, Pauses(site)
        self.programme, self.is_closing = Programme(site.game), False
        self.area = site.field.area  # the part of the field that is lit
        self._closes_at, self._cheer_until = math.inf, -math.inf
        self._occupied_at: float | None = None
        self.attendance, self._pairs = Attendance(site), Pairs()
        self._turns = Turns(site, self.attendance)
        self._prepare(seed)
        self._mode = self.mode  # as it is for the whole of a tick
        self.scene = Scene(-math.inf, phase="idle", mode=self.mode)

    @property
    def mode(self) -> str:
        return self.programme.mode if self.programme.mode in self._games else _STAND_IN

    @mode.setter
    def mode(self, mode: str) -> None:
        self.programme.choose(mode)

    @property
    def faults(self) -> list[Fault]:
        dropped = "; ".join(fault.detail for fault in self.dropped.values())
        faults = [fault for fault in self.game.faults if fault.code != "game-dropped"]
        return faults + [Fault("game-dropped", dropped)] * bool(dropped)

    @property
    def turn_left(self) -> float | None:
        return self._turns.seconds_left

    @property
    def spectators(self) -> list[Circle]:
        """Those on the field for whom the floor draws nothing."""
        drawn = {one.id for one in (*self.scene.circles, *self.scene.bystanders)}
        return [self._circle(one) for n, one in self.attendance.in_view.items() if n not in drawn]

    def step(
        self,
        t: float,
        tracks: Iterable[Track],
        corrections: Sequence[Correction] = (),
        assessment: PlayAssessment = _NO_ASSESSMENT,
    ) -> list[Event]:
        """Move the game on to time t, and the scene with it."""
        dt, is_closed = min(t - self.scene.t, _LONGEST_STEP), self._is_closed(t)
        tracks = [] if is_closed else list(tracks)
        self.programme.advance(dt, self.scene.phase, len(self._people()))
        if is_closed:
            self.programme.close()
        changes = self._update_roster(t, dt, tracks, corrections, is_closed)
        start = self._start(t)
        events = [*start, *changes, *self._take_up_mode(t, bool(start))]
        events += self._follow_programme(t)
        # Two groups are on the field while they swap.
        is_swapping = self._rounds.phase == "round_over" or self.programme.rest
        bodies = sum(map(self._turns.is_in_the_way, self._people()))
        self.pauses.update(t, tracks, 0 if is_swapping else bodies)
        pause = None if is_closed else self.pauses.cause
        if pause != (None if start else self.scene.pause_cause):
            cause = pause or str(self.scene.pause_cause)
            events.append(Event(t, "paused" if pause else "resumed", cause))
        is_attended = self.pauses.unattended < FORGOTTEN_SECONDS
        self._turns.wait(t, bodies < 2, bool(pause) and is_attended, self.programme.lesson)
        if pause or self.is_closing:
            self._rounds.hold(t, dt)
        elif not self.programme.rest:
            events += self._play(t, dt) + self._drop_if_failed(t)
        events += self.game.steer(t, dt, self._scene(t, pause, is_closed).phase, events, assessment)
        end = self._end(t, is_closed)
        scene = replace(self._scene(t, pause, is_closed), bystanders=self._bystanders())
        before, self.scene = self.scene, self.game.draw(scene, events)
        return events + _role_changes(before, self.scene, events) + end

    def _prepare(self, seed: int) -> None:
        """Each game has a seed of its own, so that it can be replayed alone."""
        self.seed, kind = seed, self._games[self.mode]
        self._roster = Roster(self.site, kind.player_type)
        self._roster.area = self.area
        self.game = kind(self.site, self._roster, random.Random(seed))
        self._rounds = Rounds(self.game, self.mode, self.site.game.countdown)

    def _update_roster(
        self,
        t: float,
        dt: float,
        tracks: list[Track],
        corrections: Sequence[Correction],
        is_closed: bool,
    ) -> list[Event]:
        events, attendance, turns = [], self.attendance, self._turns
        if type(self.game) is not self._games[self.mode]:  # everyone joins the other game afresh
            events += self._stop_game(t)
            events += self._roster.update(t, {}, dict.fromkeys(self._roster.players, "mode"))
            self._prepare(self.seed)
        elif self.mode != self.scene.mode:
            events += self._rounds.stop(t, "stopped")
        self._roster.area = self.pauses.area = self.area
        for _, one, other, since in corrections:
            events.append(Event(t, "identities_swapped", "gyroscopes", one, other, since))
            attendance.exchange_ids(one, other)
            events += self._roster.exchange_ids(one, other, t)
        standing = {player.person for player in self._roster.everyone if player.must_stand}
        attendance.update(t, dt, tracks, standing, turns.may_be_back)
        if self.site.game.helpers:
            self._pairs.update(
                t, dt, [one for one in attendance.present.values() if not one.is_spectator]
            )
        if turns.update(t, self._people(), self.pauses.player_limit, self.pauses.is_crowded):
            events += self._rounds.stop(t, "groups_formed")
        playing, causes = {}, dict(attendance.departures)
        for number, person in attendance.present.items():
            if person.is_spectator:
                causes[number] = "spectator"
            elif person.helps or turns.waits(person):
                causes[number] = "helping" if person.helps else "waiting"
            else:
                playing[number] = person
        causes = dict.fromkeys(causes, "closed") if is_closed else causes
        return events + self._roster.update(t, playing, causes) + self.game.follow(t, corrections)

    def _stop_game(self, t: float) -> list[Event]:
        """Before it is replaced, it gives its result and stops its music."""
        ended = self._rounds.stop(t, "stopped")
        return ended + self.game.steer(t, 0.0, "round_over", ended, _NO_ASSESSMENT)

    def _people(self) -> list[Person]:
        """Everyone on the field, with a child and their helper as one, but for spectators."""
        return [
            one for one in self.attendance.present.values() if not (one.helps or one.is_spectator)
        ]

    def _follow_programme(self, t: float) -> list[Event]:
        programme, rounds, turns = self.programme, self._rounds, self._turns
        rest, game_left = programme.rest, programme.game_left
        if lesson := programme.lesson:
            if lesson.groups and math.isinf(self.scene.t):
                turns.call_again(t, *lesson.groups)
            lesson.groups = turns.groups
        rounds.chosen_length = programme.choices.round_seconds
        turns.length = rounds.chosen_length or self.site.game.round_seconds
        turns.share(game_left, self.site.game.break_seconds + rounds.lead_in)
        rounds.available = game_left if game_left is None or not turns.turn else turns.seconds_left
        if not rest:
            return []
        if rest.next_mode:
            turns.call_next(t)
        else:
            turns.end()
        is_cut_short = rounds.phase in ("countdown", "playing")
        return rounds.stop(t, "stopped") if is_cut_short else []

    def _play(self, t: float, dt: float) -> list[Event]:
        rounds, turns, was_playing = self._rounds, self._turns, self._rounds.phase == "playing"
        if rounds.phase == "idle" and (swap_left := turns.swap_left(t)):
            rounds.stop(t, "stopped", swap_left)  # a late group, or another game in mid-swap
        events = rounds.step(t, dt, len(self._roster.players))
        if was_playing:
            turns.play(dt)
            self.programme.count(dt, [player.person for player in self._roster.everyone])
        has_ended = was_playing and rounds.phase == "round_over"
        too_little = _SHORTEST_ROUND * has_ended
        if self.programme.game_left is not None:  # whose clock runs through breaks too
            too_little += rounds.gap * has_ended
        if self.programme.end_game(too_little):
            self._cheer_until = t + _CHEER_SECONDS * was_playing
            events += rounds.stop(t, "time_up", _CHEER_SECONDS * was_playing)
            events += self._follow_programme(t)
        elif was_playing and turns.is_over(too_little):
            turns.call_next(t)
            events += rounds.stop(t, "turn_over", self.site.game.break_seconds)
        elif rounds.phase != "round_over":
            turns.finish_swap(self._people(), self.pauses.player_limit)
        return events

    def _drop_if_failed(self, t: float) -> list[Event]:
        for fault in self.game.faults:
            if fault.code == "game-dropped":
                self.dropped[self._mode] = fault
                del self._games[self._mode]
                return [*self._rounds.stop(t, "stopped"), Event(t, "game_dropped", self._mode)]
        return []

    def _is_closed(self, t: float) -> bool:
        is_occupied = self.attendance.present or self.scene.pause_cause == "someone_down"
        grace = CLOSING_SECONDS if is_occupied else 0.0
        self._closes_at = min(self._closes_at, t + grace) if self.is_closing else math.inf
        return t >= self._closes_at

    def _start(self, t: float) -> list[Event]:
        if not (self.attendance.present or (self._turns.turn and not self.is_closing)):
            return []
        is_new, self._occupied_at = self._occupied_at is None, t
        return [Event(t, "game_started", "first_player")] if is_new else []

    def _end(self, t: float, is_closed: bool) -> list[Event]:
        if self._occupied_at is None or not (is_closed or t - self._occupied_at >= EMPTY_SECONDS):
            return []
        self._occupied_at, events = None, self._stop_game(t)
        self._turns.end()
        self.attendance.forget(keeps_teachers=bool(self.programme.lesson))
        self.programme.rotate()
        self._prepare(self.seed + 1)
        return [*events, Event(t, "game_ended", "closed" if is_closed else "field_empty")]

    def _take_up_mode(self, t: float, is_new_game: bool) -> list[Event]:
        self._mode = self.mode
        if self.mode != self.scene.mode:
            self._rounds = Rounds(self.game, self.mode, self.site.game.countdown)
        elif not is_new_game:
            return []
        return [Event(t, "mode", self.mode)]

    def _scene(self, t: float, pause: PauseCause | None, is_closed: bool) -> Scene:
        phase: Phase = self._rounds.phase
        seconds_left = self._rounds.seconds_left(t)
        clocks = self._rounds.round_left, self._turns.seconds_left
        play_left = min((one for one in clocks if one is not None), default=None)
        rest = None if is_closed else self.programme.rest
        if rest and rest.next_mode in self.dropped:
            rest = replace(rest, next_mode=_STAND_IN)
        if is_closed:
            phase, seconds_left = "closed", None
        elif pause:
            phase, seconds_left = "paused", None if rest else play_left
        elif self.is_closing:
            phase, seconds_left = "closing", self._closes_at - t
        elif rest and t < self._cheer_until:
            phase, seconds_left = "round_over", None
        elif rest:
            phase, seconds_left = "resting", self.programme.rest_left
        elif phase == "playing":
            seconds_left = play_left
        return Scene(
            t,
            phase=phase,
            mode=self._mode,
            seconds_left=seconds_left,
            pause_cause=pause,
            scale=self._roster.scale,
            turn=self._turns.turn,
            rest=rest,
            choices=self.programme.choices,
            area=None if self.area == self.site.field.area else self.area,
        )

    def _bystanders(self) -> tuple[Circle, ...]:
        return tuple(
            self._circle(one)
            for number, one in self.attendance.present.items()
            if not (number in self._roster.players or one.is_spectator)
        )

    def _circle(self, one: Person) -> Circle:
        return Circle(
            *one.track[:5],
            self._roster.radius,
            "runner",
            0.0,
            one.track.measured,
            look=(one.helps or one).look,
            waits_with=None if one.helps else one.group,
            helps=one.helps.track.id if one.helps else None,
        )


def _role_changes(before: Scene, scene: Scene, events: list[Event]) -> list[Event]:
    """An event for each id whose role changed. Whoever joins starts as a runner."""
    joined = {event.player for event in events if event.kind == "joined"}
    roles = {circle.id: circle.role for circle in before.circles if circle.id not in joined}
    return [
        Event(scene.t, "role_changed", circle.role, circle.id)
        for circle in scene.circles
        if circle.role != roles.get(circle.id, "runner")
    ]
