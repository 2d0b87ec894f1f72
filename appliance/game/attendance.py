"""Who is on the field and who only watches, with what stays theirs from one game to the next."""

import itertools
import math
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any

from appliance.model.scene import LOOKS, Point
from appliance.model.tracks import Track
from appliance.site.schema import Site

AWAY_SECONDS = 10.0  # whoever is back by then is no newcomer

_STEP_OUT = 0.25  # metres beyond the line, so that a head leaning over it still plays
_WATCHING_SECONDS, _STANDING_SPEED = 10.0, 0.5
_REMEMBERED_SECONDS, _WAITING_SECONDS = 30.0, 1800.0  # unseen; the second between turns
_NEW_SECONDS = 1.5  # a new track can start while the lost one still coasts
_SAME_STATURE = 0.1
_NEARBY, _NEARBY_SPEED, _FARTHEST = 1.5, 0.5, 3.0  # metres, more for each second unseen, at most
_STRIDE_SECONDS = 0.4  # over which speed is averaged, so that a bump or noise is no sprint
_SPEED_MEMORY_SECONDS = 90.0
_MOVING_SPEED, _TRIED_SECONDS = 0.15, 2.0  # whoever has only stood has not shown what they can do
_RUNNING_SPEED = 1.2  # until the faster half has reached it, nobody counts as slow


@dataclass(eq=False)
class Person:
    track: Track
    arrived_at: float
    seen: Track  # as last measured
    seen_at: float
    active_at: float
    look: int = -1
    velocity: complex = 0  # averaged over a stride
    top_speed: float = 0.0  # lately
    moved: float = 0.0  # seconds on the move
    ability: float = 1.0  # their top speed as a share of that of the faster half, up to 1
    group: int | None = None  # while the class takes turns
    helps: "Person | None" = None
    is_recognised: bool = False  # as someone whose track was lost
    is_spectator: bool = False  # as staff have said
    # A spectator too tall for any player to be taken for them. None until there is a player.
    is_teacher: bool | None = False
    has_help: bool = False  # from staff; they then count as far slower than the group

    @property
    def place(self) -> Point:
        return self.track.x, self.track.y

    @property
    def ground_speed(self) -> float:
        """0 for someone who stands, whose track still trembles."""
        return math.hypot(self.track.vx, self.track.vy) * (abs(self.velocity) > _MOVING_SPEED)


def exchange(by_id: dict[int, Any], one: int, other: int) -> None:
    moved = {new: by_id.pop(old, None) for old, new in ((one, other), (other, one))}
    by_id.update({number: value for number, value in moved.items() if value})


def unlikeness(last: Track, seconds: float, track: Track) -> float | None:
    """How far a track is from someone who was last seen so long ago. None if it cannot be them."""
    distance, taller = math.dist(last[1:3], track[1:3]), abs(track.stature - last.stature)
    is_near = distance < min(_NEARBY + _NEARBY_SPEED * seconds, _FARTHEST)
    return distance + 10 * taller if is_near and taller <= _SAME_STATURE else None


class Attendance:
    def __init__(self, site: Site) -> None:
        self._field, self._edge = site.field, min(site.game.edge, min(site.field.size) / 4)
        self.present: dict[int, Person] = {}
        self.absent: dict[int, Person] = {}  # who have been on the field, and may be back
        self.departures: dict[int, str] = {}  # of the last update, with the cause
        self.in_view: dict[int, Person] = {}  # those present, and whoever watches from the edge

    @property
    def known(self) -> list[Person]:
        return [*self.present.values(), *self.absent.values()]

    def exchange_ids(self, one: int, other: int) -> None:
        exchange(self.present, one, other)
        exchange(self.absent, one, other)

    def set_spectator(self, person: Person, is_spectator: bool) -> None:
        """Or lets them join, also from the strip inside the line."""
        person.is_spectator, person.active_at = is_spectator, person.seen_at
        person.group = None if is_spectator else person.group
        person.is_teacher = None if is_spectator else False
        self._find_teachers()

    def forget(self, keeps_teachers: bool) -> None:
        """Forgets those who are away, unless staff have marked them."""
        self.absent = {n: one for n, one in self.absent.items() if one.is_spectator or one.has_help}
        for person in self.absent.values():
            person.is_teacher = keeps_teachers and person.is_teacher

    def update(
        self,
        t: float,
        dt: float,
        tracks: Iterable[Track],
        must_stand: Collection[Person],
        may_be_back: Callable[[Person], bool],
    ) -> None:
        """Only those who `may_be_back` are recognised under a new id."""
        self.departures, by_id = {}, {track.id: track for track in tracks}
        for number, person in list(self.absent.items()):
            if track := by_id.get(number):
                _see(person, t, dt, track)
            is_expected = person.group is not None or person.is_teacher
            if t - person.seen_at >= (_WAITING_SECONDS if is_expected else _REMEMBERED_SECONDS):
                del self.absent[number]
        for number, person in list(self.present.items()):
            if cause := self._follow(t, dt, person, by_id.pop(number, None), person in must_stand):
                self.absent[number], self.departures[number] = self.present.pop(number), cause
        for track in by_id.values():
            self._admit(t, track)
        self._recognise(t, by_id.keys(), may_be_back)
        self._hand_out_looks()
        self._compare_speeds()
        self.in_view = self.present | {
            number: one
            for number, one in self.absent.items()
            if number in by_id or number in self.departures
            if self.departures.get(number) != "lost" and self._field.contains(*one.place)
        }
        self._find_teachers()

    def _follow(
        self, t: float, dt: float, person: Person, track: Track | None, must_stand: bool
    ) -> str | None:
        """Returns why they are no longer on the field, if so."""
        if not track:
            return "lost"
        _see(person, t, dt, track)
        if not self._field.contains(track.x, track.y, _STEP_OUT):
            return "stepped_out"
        is_inside = self._field.contains(track.x, track.y, -self._edge)
        if is_inside or must_stand or math.hypot(track.vx, track.vy) > _STANDING_SPEED:
            person.active_at = t
        return "watching" if t - person.active_at >= _WATCHING_SECONDS else None

    def _admit(self, t: float, track: Track) -> None:
        known = self.absent.get(track.id)
        edge = 0.0 if known and t - known.active_at < AWAY_SECONDS else self._edge
        if track.measured and self._field.contains(track.x, track.y, -edge):
            person = self.absent.pop(track.id, None) or Person(track, t, track, t, t)
            self.present[track.id], person.active_at = person, t

    def _recognise(
        self, t: float, in_view: Collection[int], may_be_back: Callable[[Person], bool]
    ) -> None:
        """A newcomer takes over from the likest of those who vanished before they came.

        That waits while the track of someone like them still coasts.
        """
        matches = [
            (cost, number, new.track.id)
            for new in self.present.values()
            if t - new.arrived_at < _NEW_SECONDS and not new.is_recognised
            if not any(_matching_cost(t, one, new) is not None for one in self.present.values())
            for number, old in self.absent.items()
            if number not in in_view and may_be_back(old)
            if (cost := _matching_cost(t, old, new)) is not None
        ]
        for _, lost, found in sorted(matches):
            if lost in self.absent and not (new := self.present[found]).is_recognised:
                old, new.is_recognised = self.absent.pop(lost), True
                new.look, new.group = old.look, old.group
                new.top_speed, new.moved = old.top_speed, old.moved
                new.is_spectator, new.is_teacher = old.is_spectator, old.is_teacher
                new.has_help = old.has_help

    def _find_teachers(self) -> None:
        if players := [one.seen.stature for one in self.present.values() if not one.is_spectator]:
            limit = max(players) + 2 * _SAME_STATURE
            for person in self.in_view.values():
                if person.is_teacher is None:
                    person.is_teacher = person.seen.stature > limit

    def _hand_out_looks(self) -> None:
        """An absent child's look goes to another only when there is no other left."""
        taken = set()
        for person in self.present.values():
            if person.look < 0 or person.look in taken:
                in_use = {one.look for one in self.present.values()}
                kept = in_use | {one.look for one in self.absent.values()}
                spare = (look for look in range(LOOKS) if look not in kept)
                free = (look for look in itertools.count() if look not in in_use)
                person.look = next(itertools.chain(spare, free))
            taken.add(person.look)

    def _compare_speeds(self) -> None:
        speeds = sorted(one.top_speed for one in self.present.values() if not one.is_spectator)
        faster = speeds[len(speeds) // 2 :]
        usual = sum(faster) / max(len(faster), 1)
        for person in self.present.values():
            is_known = usual > _RUNNING_SPEED and person.moved >= _TRIED_SECONDS
            person.ability = min(person.top_speed / usual, 1.0) if is_known else 1.0
            person.ability *= not person.has_help


def _matching_cost(t: float, old: Person, new: Person) -> float | None:
    is_earlier = old.seen_at < new.arrived_at
    return unlikeness(old.seen, t - old.seen_at, new.track) if is_earlier else None


def _see(person: Person, t: float, dt: float, track: Track) -> None:
    person.track = track
    if track.measured:
        person.seen, person.seen_at = track, t
        person.velocity += (complex(track.vx, track.vy) - person.velocity) * dt / _STRIDE_SECONDS
        person.moved += dt * (abs(person.velocity) > _MOVING_SPEED)
        remembered = person.top_speed * (1 - dt / _SPEED_MEMORY_SECONDS)
        person.top_speed = max(remembered, abs(person.velocity))
