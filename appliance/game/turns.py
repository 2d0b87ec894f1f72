"""A class that is too large for the field plays in groups, one after another.

Those who wait are mostly out of the sensors' sight. So the floor gives each child a group to
remember, calls the groups in, and takes whoever then walks on to be of the group that it called.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from appliance.game.attendance import Attendance, Person
from appliance.game.rounds import equal_parts
from appliance.model.lessons import Lesson
from appliance.model.scene import Turn
from appliance.site.schema import Site

LATE_SECONDS = 120.0  # for which a lesson keeps its groups on an empty field

_SIDE = 0.6  # metres inside the line, where whoever waits is out of the way
_DESERTED_SECONDS, _SHORTEST_TURN = 5.0, 20.0


class Turns:
    """Sets each person's `group`."""

    def __init__(self, site: Site, attendance: Attendance) -> None:
        self._field, self._attendance = site.field, attendance
        self.length = site.game.round_seconds
        self.turn: Turn | None = None
        self._seats, self._played, self._attended_at = 0, 0.0, -math.inf
        self._swap_seconds, self._called_at = site.game.break_seconds, -math.inf
        self.is_late, self._expected_at = False, -math.inf
        # Of a game that has a set time: what is left of it, for how many turns, and for the others.
        self._game_left: float | None = None
        self._turns_left, self._kept = 0, math.inf

    @property
    def seconds_left(self) -> float | None:
        if not self.turn:
            return None
        left = (
            self.length - self._played if self._game_left is None else self._game_left - self._kept
        )
        return max(left, 0.0)

    @property
    def groups(self) -> tuple[int, int, int] | None:
        return (self.turn.group, self.turn.groups, self._seats) if self.turn else None

    def call_again(self, t: float, group: int, groups: int, seats: int) -> None:
        """After a restart, since those who wait still remember their letter."""
        self.turn, self._seats, self._called_at = Turn(group, groups, True), seats, t

    def swap_left(self, t: float) -> float:
        """Seconds that the group which has been called still has for walking on."""
        is_swap = bool(self.turn and self.turn.is_beginning and not self.is_late)
        return max(self._called_at + self._swap_seconds - t, 0.0) * is_swap

    def is_over(self, within: float) -> bool:
        """The last turn of a game ends with that game."""
        left = self.seconds_left
        return left is not None and left <= within and self._turns_left != 1

    def share(self, game_left: float | None, swap: float) -> None:
        """Gives each group the same number of equal turns in the time that a game has left."""
        before, self._game_left = self._game_left, game_left
        if game_left is None or before is None or abs(before - game_left) > 1:
            self._turns_left = 0
        if self.turn and game_left is not None and not (self._turns_left and self._played):
            self._turns_left = self._turns_left or self._count(game_left, swap, self.turn.groups)
            self._kept = (game_left + swap) * (1 - 1 / self._turns_left)

    def waits(self, person: Person) -> bool:
        return self.turn is not None and person.group != self.turn.group

    def is_in_the_way(self, person: Person) -> bool:
        return not self.waits(person) or self._field.contains(*person.place, -_SIDE)

    def may_be_back(self, person: Person) -> bool:
        """In a swap, whoever appears where a child has just walked off is another child."""
        return not (self.turn and self.turn.is_beginning) or self.is_in_the_way(person)

    def update(self, t: float, people: Sequence[Person], limit: int, is_crowded: bool) -> bool:
        """Finds everyone a group. Returns whether they have just been split into new ones."""
        if is_crowded and len(people) > limit * (self.turn.groups if self.turn else 1):
            self._split(people, math.ceil(len(people) / limit))
            self._attended_at = t
            return True
        if turn := self.turn:
            for person in people:
                if turn.is_beginning and self._is_walking_on(person):
                    person.group = None  # their track may have begun on a child who walked off
            playing = self._seat(turn, people, limit)
            if playing >= 2 or turn.is_beginning:
                self._attended_at = t
            elif t - self._attended_at >= _DESERTED_SECONDS:
                self.end()
        return False

    def wait(self, t: float, is_empty: bool, is_paused: bool, lesson: Lesson | None) -> None:
        """A class that leaves in a pause, or briefly in a lesson, is expected back."""
        if is_paused or not is_empty or (lesson and lesson.state != "playing"):
            self._expected_at = t
        self.is_late = bool(lesson) and is_empty and t - self._expected_at < LATE_SECONDS
        if is_paused or self.is_late:
            self._attended_at = self._called_at = t

    def play(self, dt: float) -> None:
        self._played += dt

    def call_next(self, t: float) -> None:
        if self.turn and not self.turn.is_beginning:
            self.turn, self._played = Turn(self.turn.next_group, self.turn.groups, True), 0.0
            self._called_at = t
            self._turns_left = max(self._turns_left - 1, 0)

    def finish_swap(self, people: Sequence[Person], limit: int) -> None:
        """If few have answered the call, and all who are here fit, the class has gone."""
        if self.turn and self.turn.is_beginning and not self.is_late:
            self.turn = replace(self.turn, is_beginning=False)
            came = sum(not self.waits(one) for one in people)
            if came <= self._seats / 2 and len(people) <= limit:
                self.end()

    def end(self) -> None:
        self.turn, self._turns_left = None, 0
        for person in self._attendance.known:
            person.group = None

    def _count(self, seconds: float, swap: float, groups: int) -> int:
        """A game that is too short for all the groups leaves some of them to the next one."""
        most = max(int((seconds + swap) / (_SHORTEST_TURN + swap)), 1)
        fair = equal_parts(seconds, self.length, swap, groups)
        return min(fair, most - most % groups or most)

    def _split(self, people: Sequence[Person], groups: int) -> None:
        """Those who are nearest to the line wait first, since they have least far to walk."""
        self.end()
        self.turn, self._played = Turn(0, groups), 0.0
        self._seats = math.ceil(len(people) / groups)
        for rank, person in enumerate(sorted(people, key=self._depth, reverse=True)):
            person.group = rank * groups // len(people)

    def _seat(self, turn: Turn, people: Sequence[Person], limit: int) -> int:
        """A newcomer plays if there is a free place. Returns how many play."""
        self._seats = min(max(self._seats, math.ceil(len(people) / turn.groups)), limit)
        playing = [one for one in people if one.group == turn.group]
        seats = limit if turn.is_beginning else self._seats
        for person in [*playing[limit:], *(one for one in people if one.group is None)]:
            if len(playing) < seats:
                person.group = turn.group
                playing.append(person)
            else:
                sizes = Counter(one.group for one in self._attendance.known)
                others = [group for group in range(turn.groups) if group != turn.group]
                person.group = min(others, key=sizes.__getitem__)
        return min(len(playing), limit)

    def _is_walking_on(self, person: Person) -> bool:
        depth = self._depth(person)
        return self.waits(person) and depth < _SIDE and self._depth(person, 0.5) > depth + 0.1

    def _depth(self, person: Person, seconds: float = 0.0) -> float:
        """How far inside the line they are, or will be so much later."""
        at, (width, depth) = complex(*person.place) + seconds * person.velocity, self._field.size
        return min(at.real, at.imag, width - at.real, depth - at.imag)
