"""A game of tag: tracks and orders in, a scene and events out."""

import math
import random
from collections import deque
from collections.abc import Iterable

from appliance.game.pauses import Pauses
from appliance.game.roster import Roster
from appliance.game.rounds import Rounds
from appliance.game.tag.modes import RULES
from appliance.game.tag.solo_target import SoloTarget
from appliance.game.tag.steering.steering import Steering
from appliance.game.tag.taggers import Taggers
from appliance.model.assessment import PlayAssessment
from appliance.model.events import Event
from appliance.model.scene import Moment, MomentKind, PauseCause, Phase, Scene
from appliance.model.tracks import Correction, Track
from appliance.site.schema import Site

EMPTY_SECONDS = 10.0  # with nobody on the field, after which the game is over
CLOSING_SECONDS = 30.0  # without tags, so that nobody is running when the floor goes dark

_LONGEST_STEP = 0.25  # a stall is not counted as play
_REMEMBERED_TAGS = 100
_MOMENT_SECONDS = 1.0
_MOMENTS: dict[str, MomentKind] = {
    "tag": "tag",
    "thawed": "rescue",
    "power_up_taken": "power_up",
    "spark_caught": "spark",
}
_NO_ASSESSMENT = PlayAssessment()


class Game:
    """Staff act by setting `mode`, `is_closing` and `pauses`, which the next step takes up."""

    def __init__(self, site: Site, seed: int) -> None:
        self._site, self.pauses = site, Pauses(site)
        self.mode, self.is_closing = site.game.mode, False
        self._closes_at = math.inf
        self._tags: deque[Event] = deque(maxlen=_REMEMBERED_TAGS)
        self._occupied_at: float | None = None
        self._prepare(seed)
        self.scene = Scene(-math.inf, phase="idle", mode=self.mode)

    def step(
        self,
        t: float,
        tracks: Iterable[Track],
        corrections: Iterable[Correction] = (),
        assessment: PlayAssessment = _NO_ASSESSMENT,
    ) -> list[Event]:
        """Move the game on to time t, and its scene with it."""
        dt, is_closed = min(t - self.scene.t, _LONGEST_STEP), self._is_closed(t)
        tracks = [] if is_closed else list(tracks)
        swaps = [event for correction in corrections for event in self._correct(correction)]
        changes = self._roster.update(t, tracks)
        if is_closed:
            changes = [event._replace(cause="closed") for event in changes]
        self._taggers.notice_departures(t)
        start = self._start(t)
        events = [*start, *swaps, *changes, *self._take_up_mode(t, bool(start))]
        # Two groups are on the field while they swap.
        is_swapping = self._rounds.phase == "round_over"
        self.pauses.update(t, tracks, 0 if is_swapping else len(self._roster.players))
        pause = None if is_closed else self.pauses.cause
        if pause != (None if start else self.scene.pause_cause):
            cause = pause or str(self.scene.pause_cause)
            events.append(Event(t, "paused" if pause else "resumed", cause))
        if pause or self.is_closing:
            self._rounds.hold(t)
        else:
            events += [*self._rounds.step(t, dt), *self._solo(t)]
        if self._rounds.phase == "playing":
            events += self.steering.step(t, dt, events, assessment)
        else:
            self.steering.rest(t, dt)
        self._tags.extend(event for event in events if event.kind == "tag")
        events += self._role_changes(t, events) + self._end(t, is_closed)
        self.scene = self._scene(t, events, pause, is_closed)
        return events

    def _prepare(self, seed: int) -> None:
        """Each game has a seed of its own, so that it can be replayed alone."""
        self.seed, rng = seed, random.Random(seed)
        self._roster, self._solo_target = Roster(self._site), SoloTarget(self._site.field, rng)
        self._taggers = Taggers(self._roster, rng)
        self.steering = Steering(self._site, self._roster, self._taggers, rng)
        self._rounds = self._new_referee()

    def _new_referee(self) -> Rounds:
        return Rounds(RULES[self.mode](self._site.game), self._roster, self._taggers)

    def _is_closed(self, t: float) -> bool:
        is_occupied = self._roster.players or self.scene.pause_cause == "someone_down"
        grace = CLOSING_SECONDS if is_occupied else 0.0
        self._closes_at = min(self._closes_at, t + grace) if self.is_closing else math.inf
        return t >= self._closes_at

    def _start(self, t: float) -> list[Event]:
        if not self._roster.players:
            return []
        is_new, self._occupied_at = self._occupied_at is None, t
        return [Event(t, "game_started", "first_player")] if is_new else []

    def _end(self, t: float, is_closed: bool) -> list[Event]:
        if self._occupied_at is None or not (is_closed or t - self._occupied_at >= EMPTY_SECONDS):
            return []
        self._occupied_at = None
        self._prepare(self.seed + 1)
        return [Event(t, "game_ended", "closed" if is_closed else "field_empty")]

    def _take_up_mode(self, t: float, is_new_game: bool) -> list[Event]:
        if self.mode != self.scene.mode:
            self._rounds = self._new_referee()
        elif not is_new_game:
            return []
        return [Event(t, "mode", self.mode)]

    def _correct(self, correction: Correction) -> list[Event]:
        t, one, other, since = correction
        moves = self._roster.exchange_ids(one, other, t)
        pair = [player for number in (one, other) if (player := self._roster.players.get(number))]
        self._taggers.give_back(t, pair, since)
        return [Event(t, "identities_swapped", "gyroscopes", one, other, since), *moves] + [
            Event(t, "tag_flagged", "identities_swapped", tag.player, tag.other, since=tag.t)
            for tag in self._tags
            if tag.t >= since and {tag.player, tag.other} & {one, other}
        ]

    def _role_changes(self, t: float, events: list[Event]) -> list[Event]:
        """By id, whatever caused them. Whoever joins is a runner until one says otherwise."""
        joined = {event.player for event in events if event.kind == "joined"}
        before = {one.id: one.role for one in self.scene.circles if one.id not in joined}
        return [
            Event(t, "role_changed", player.role, player.id)
            for player in self._roster.everyone
            if player.role != before.get(player.id, "runner")
        ]

    def _solo(self, t: float) -> list[Event]:
        for player in self._roster.everyone if self._rounds.phase == "idle" else ():
            if self._solo_target.is_caught_by(player.track, player.radius):
                self._solo_target.jump()
                return [Event(t, "spark_caught", "stepped_on", player.id)]
        return []

    def _scene(
        self, t: float, events: list[Event], pause: PauseCause | None, is_closed: bool
    ) -> Scene:
        phase: Phase = self._rounds.phase
        seconds_left = self._rounds.seconds_left(t)
        if is_closed:
            phase, seconds_left = "closed", None
        elif pause:
            phase, seconds_left = "paused", self._rounds.round_left
        elif self.is_closing:
            phase, seconds_left = "closing", self._closes_at - t
        return Scene(
            t,
            tuple(player.circle(t) for player in self._roster.everyone),
            self._solo_target.place if phase == "idle" else None,
            phase,
            self.mode,
            seconds_left,
            pause,
            self.steering.arrows.shown,
            self.steering.power_ups.shown,
            self._moments(t, events),
            self.steering.pace.level,
        )

    def _moments(self, t: float, events: list[Event]) -> tuple[Moment, ...]:
        moments = [one for one in self.scene.moments if t - one.t < _MOMENT_SECONDS]
        for event in events:
            if event.kind in _MOMENTS and event.player is not None:
                place = self._roster.players[event.player].place
                moments.append(Moment(t, _MOMENTS[event.kind], *place))
        return tuple(moments)
