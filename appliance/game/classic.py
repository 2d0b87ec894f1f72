"""Classic tag, as in section 5 of the tag paper: one tagger, and a tag when circles touch."""

import math
import random
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from appliance.events import Event
from appliance.game.contact import first_touch
from appliance.game.roster import Player, Roster
from appliance.game.spark import Spark
from appliance.scene import Circle, Scene
from appliance.site import Site
from appliance.tracks import Correction, Track

PROTECTION_SECONDS = 2.0
HANDOVER_SECONDS = 0.5  # a new tagger cannot tag yet, or the role would flicker through a huddle
GATHERING_SECONDS = 1.0  # so that the first tagger is drawn from all who come in together
ROLE_WAIT_SECONDS = 3.0
EMPTY_SECONDS = 10.0  # with nobody on the field, after which the game is over

_REMEMBERED_TAGS = 100
_SAME_STATURE = 0.1
_NEARBY, _NEARBY_SPEED = 1.5, 0.5  # metres, and metres for each second of waiting


class _Vacancy(NamedTuple):
    """The tagger's role, waiting for its owner."""

    since: float
    owner: Track  # as last measured
    cause: str
    runners: frozenset[int]  # seen since the owner vanished, so none of them is the owner


class ClassicTag:
    def __init__(self, site: Site, seed: int) -> None:
        self._field, self._radius = site.field, site.game.radius
        self._roster = Roster(site.field)
        self._reseed(seed)
        self._tagger: int | None = None
        self._tagger_since = self._company_at = self._lonely_at = 0.0
        self._tagger_seen: tuple[float, Track] | None = None
        self._vacancy: _Vacancy | None = None
        self._tags: deque[Event] = deque(maxlen=_REMEMBERED_TAGS)
        self._occupied_at: float | None = None
        self.scene = Scene(-math.inf)

    @property
    def _players(self) -> dict[int, Player]:
        return self._roster.players

    def step(
        self, t: float, tracks: Iterable[Track], corrections: Iterable[Correction] = ()
    ) -> list[Event]:
        """Move the game on to time t, and its scene with it."""
        swaps = [event for correction in corrections for event in self._correct(correction)]
        changes = self._roster.update(t, tracks)
        self._notice_tagger_leaving(t, changes)
        events = [*self._start(t), *swaps, *changes, *self._fill_role(t)]
        events += [*self._tag(t), *self._solo(t)]
        if self._occupied_at is not None and t - self._occupied_at >= EMPTY_SECONDS:
            self._occupied_at = None
            self._reseed(self.seed + 1)
            events.append(Event(t, "game_ended", "field_empty"))
        if self._tagger is not None and self._players[self._tagger].track.measured:
            self._tagger_seen = t, self._players[self._tagger].track
        circles = tuple(self._circle(t, player) for player in self._players.values())
        self.scene = Scene(t, circles, self._spark.place if self._is_idle() else None)
        return events

    def _reseed(self, seed: int) -> None:
        """Each game has a seed of its own, so that it can be replayed alone."""
        self.seed, self._rng = seed, random.Random(seed)
        self._spark = Spark(self._field, self._rng)

    def _start(self, t: float) -> list[Event]:
        if not self._players:
            return []
        is_new, self._occupied_at = self._occupied_at is None, t
        if is_new:
            self._lonely_at = t
        return [Event(t, "game_started", "first_player")] if is_new else []

    def _correct(self, correction: Correction) -> list[Event]:
        t, one, other, since = correction
        self._roster.exchange_ids(one, other)
        if self._tagger in (one, other):
            assert self._tagger is not None
            # A role won since the confusion stands, for the players saw it. An older one goes back.
            if self._tagger_since >= since or self._tagger not in self._players:
                self._tagger = one + other - self._tagger
            else:
                self._tagger_since = t
                self._players[self._tagger].protected_until = -math.inf
        return [Event(t, "identities_swapped", "gyroscopes", one, other, since)] + [
            Event(t, "tag_flagged", "identities_swapped", tag.player, tag.other, since=tag.t)
            for tag in self._tags
            if tag.t >= since and {tag.player, tag.other} & {one, other}
        ]

    def _notice_tagger_leaving(self, t: float, changes: list[Event]) -> None:
        for event in changes:
            if event.kind == "left" and event.player == self._tagger and self._tagger_seen:
                seen_at, owner = self._tagger_seen
                runners = (n for n, one in self._players.items() if one.joined_at <= seen_at)
                self._vacancy = _Vacancy(t, owner, f"tagger_{event.cause}", frozenset(runners))
                self._tagger = None

    def _fill_role(self, t: float) -> list[Event]:
        vacancy, tagger = self._vacancy, self._tagger
        if vacancy:
            if owner := self._returning_owner(t, vacancy):
                return [
                    self._appoint(Event(t, "tagger_chosen", "returned", owner, vacancy.owner.id))
                ]
            if t - vacancy.since < ROLE_WAIT_SECONDS:
                return []
        if len(self._players) < 2:
            self._lonely_at = t
            return self._release(t)
        self._company_at = t
        choices = [number for number, player in self._players.items() if player.track.measured]
        is_gathering = not vacancy and t - self._lonely_at < GATHERING_SECONDS
        if tagger is not None or is_gathering or not choices:
            return []
        cause, before = (vacancy.cause, vacancy.owner.id) if vacancy else ("first", None)
        return [self._appoint(Event(t, "tagger_chosen", cause, self._rng.choice(choices), before))]

    def _release(self, t: float) -> list[Event]:
        """With nobody to chase there is no tagger, but a runner too gets time to come back."""
        self._vacancy = None
        if self._tagger is None or t - self._company_at < ROLE_WAIT_SECONDS:
            return []
        tagger, self._tagger = self._tagger, None
        return [Event(t, "tagger_released", "alone", tagger)]

    def _returning_owner(self, t: float, vacancy: _Vacancy) -> int | None:
        owner = vacancy.owner
        if owner.id in self._players:
            return owner.id
        reach = _NEARBY + _NEARBY_SPEED * (t - vacancy.since)
        alike = [
            (distance, number)
            for number, player in self._players.items()
            if number not in vacancy.runners
            and player.track.measured
            and abs(player.track.stature - owner.stature) <= _SAME_STATURE
            and (distance := math.hypot(player.track.x - owner.x, player.track.y - owner.y)) < reach
        ]
        return min(alike)[1] if alike else None

    def _tag(self, t: float) -> list[Event]:
        if self._tagger is None or t - self._tagger_since < HANDOVER_SECONDS:
            return []
        tagger = self._players[self._tagger]
        touches = [
            (when, math.dist(tagger.track[1:3], runner.track[1:3]), number)
            for number, runner in self._players.items()
            if runner is not tagger
            and t >= runner.protected_until
            and (when := first_touch(tagger.step, runner.step, 2 * self._radius)) is not None
        ]
        if not touches:
            return []
        tagger.protected_until = t + PROTECTION_SECONDS
        self._tags.append(Event(t, "tag", "circles_touched", min(touches)[2], self._tagger))
        return [self._appoint(self._tags[-1])]

    def _appoint(self, event: Event) -> Event:
        assert event.player is not None
        self._tagger, self._tagger_since, self._vacancy = event.player, event.t, None
        self._players[event.player].protected_until = -math.inf
        return event

    def _is_idle(self) -> bool:
        return len(self._players) < 2 and self._tagger is None and self._vacancy is None

    def _solo(self, t: float) -> list[Event]:
        for number, player in self._players.items() if self._is_idle() else ():
            if self._spark.is_caught_by(player.track, self._radius):
                self._spark.jump()
                return [Event(t, "spark_caught", "stepped_on", number)]
        return []

    def _circle(self, t: float, player: Player) -> Circle:
        track = player.track
        return Circle(
            track.id,
            track.x,
            track.y,
            track.vx,
            track.vy,
            self._radius,
            "tagger" if track.id == self._tagger else "runner",
            max(0.0, player.protected_until - t) / PROTECTION_SECONDS,
            track.measured,
        )
