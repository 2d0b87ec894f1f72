"""A helper who pushes a chair, or walks hand in hand with a child, makes one player with them."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from appliance.game.attendance import Person
from appliance.model.scene import Point

_REACH, _STRETCH = 1.1, 0.3  # metres between heads, and by how much that varies while they hold on
_IN_STEP = 0.45  # m/s between their velocities
_MOVING = 0.25  # m/s
_TALLER = 0.25  # an adult beside a child, or anyone behind a chair
# Seconds and metres that they go together. Players who flee side by side do so by chance, so the
# first is enough only for a taller helper who has just come on.
_EVIDENCE, _STRONG_EVIDENCE, _ARRIVING_SECONDS = (2.5, 1.2), (5.5, 2.0), 2.0
_PARTED, _PARTED_SECONDS, _HIDDEN_SECONDS = 1.4, 0.5, 3.0


@dataclass
class _Walk:
    since: float
    starts: tuple[Point, Point]
    nearest: float
    farthest: float
    seconds: float = 0.0  # on the move
    covered: float = 0.0  # the farthest that both have been from where they began


class Pairs:
    """Sets each person's `helps`."""

    def __init__(self) -> None:
        self._walks: dict[tuple[Person, Person], _Walk] = {}
        self._together_at: dict[Person, float] = {}  # of each helper

    def update(self, t: float, dt: float, people: Sequence[Person]) -> None:
        self._part(t, people)
        walks, self._walks = self._walks, {}
        in_step = list(_in_step([one for one in people if not one.helps]))
        partners = Counter(person for one, other, _ in in_step for person in (one, other))
        for one, other, distance in in_step:
            walk = walks.get((one, other))
            if not walk or max(walk.farthest - distance, distance - walk.nearest) > _STRETCH:
                walk = _Walk(t, (one.place, other.place), distance, distance)
            walk.nearest, walk.farthest = min(walk.nearest, distance), max(walk.farthest, distance)
            away = min(map(math.dist, walk.starts, (one.place, other.place)))
            self._walks[one, other], walk.covered = walk, max(walk.covered, away)
            child, helper = sorted((one, other), key=lambda person: person.track.stature)
            is_taller = helper.track.stature - child.track.stature >= _TALLER
            has_just_come = walk.since - helper.arrived_at < _ARRIVING_SECONDS
            seconds, metres = _EVIDENCE if is_taller and has_just_come else _STRONG_EVIDENCE
            is_herd = partners[one] + partners[other] > 2  # as when many flee together
            walk.seconds += dt * (abs(child.velocity) > _MOVING and not is_herd)
            if walk.seconds >= seconds and walk.covered >= metres:
                self._join(t, helper, child)

    def _join(self, t: float, helper: Person, child: Person) -> None:
        if not (
            helper.helps or child.helps or any(one.helps is helper for one in self._together_at)
        ):
            helper.helps, self._together_at[helper] = child, t

    def _part(self, t: float, people: Sequence[Person]) -> None:
        """A helper who bends over the child hides them for a moment, which parts nobody."""
        for helper, together_at in list(self._together_at.items()):
            child = helper.helps
            is_seen = child in people and helper in people
            if child and is_seen and math.dist(helper.place, child.place) < _PARTED:
                self._together_at[helper] = t
            elif t - together_at >= (_PARTED_SECONDS if is_seen else _HIDDEN_SECONDS):
                helper.helps = None
                del self._together_at[helper]


def _in_step(people: Sequence[Person]) -> Iterator[tuple[Person, Person, float]]:
    places = [(person, complex(*person.place)) for person in people]
    for (one, here), (other, there) in combinations(places, 2):
        if abs(here - there) < _REACH and abs(one.velocity - other.velocity) < _IN_STEP:
            yield one, other, abs(here - there)
