"""Simulated players who play tag, and now and then stand about or huddle. They say which."""

import math
from collections.abc import Iterator

import numpy as np

from appliance.model.clips import ROLES, Clip
from appliance.model.scene import Scene
from appliance.model.tracks import Track
from appliance.simulation.people import push_apart, stepped_back, walk
from appliance.simulation.players import Players
from appliance.site.schema import REFERENCE_SITE, PlayField
from appliance.training.plain_tag import PlainTag
from native.arrays import Floats, Records

ACTIVITIES = ("chasing", "huddling", "scattering", "standing")

SCATTER_SECONDS = 1.5  # after a tag that ends a chase
_CHASE_SECONDS = 2.5  # tags that come faster are all one scramble
_STEP, _EDGE = 1 / 30, 0.25
_SECONDS = {"chasing": (8, 25), "standing": (5, 12), "huddling": (8, 15)}
_SETTLING_SECONDS = 0.8  # in which they change over, and no label would be true
_REJOINING_SECONDS = 0.5

_TICK = 0.05
_MOST_NOISE, _NOISE_KEPT = 0.04, 0.7  # metres, and its share that is still there a tick later
_LOSSES, _RETURNS = 0.02, 0.5  # of a track, a second


class Playtime:
    """`activity` is the truth, and "" while they change from one thing to the next.

    The chase is that of `Players`, at a pace of this group's own, and it waits while they rest.
    """

    def __init__(self, field: PlayField, count: int, seed: int) -> None:
        self._rng = rng = np.random.default_rng([seed, count, 7])
        self._size, self._players = np.array(field.size), Players(field, count, seed)
        self._people = self._players.at(0.0)
        self._before = self._people.copy()
        self._pace = rng.uniform(0.55, 1.1)
        self._t = self._played = 0.0
        self._tagger: int | None = None
        self._tagged_at = self._scattered_at = -math.inf
        self._begin(str(rng.choice(list(_SECONDS))))

    @property
    def activity(self) -> str:
        if self._t - self._began < _SETTLING_SECONDS:
            return ""
        if self._phase == "chasing":
            if self._t - self._scattered_at < SCATTER_SECONDS:
                return "scattering"
            return "" if self._tagger is None else "chasing"
        # They may stand close by chance, or still be on their way to the huddle.
        return self._phase if self._is_close() == (self._phase == "huddling") else ""

    def watch(self, scene: Scene) -> None:
        self._players.watch(scene)
        tagger = next((one.id for one in scene.circles if one.role == "tagger"), None)
        if tagger != self._tagger:
            is_tag = tagger is not None and self._tagger is not None
            ends_chase = self._phase == "chasing" and self._t - self._tagged_at >= _CHASE_SECONDS
            self._scattered_at = self._t if is_tag and ends_chase else -math.inf
            self._tagger, self._tagged_at = tagger, self._t

    def at(self, t: float) -> Records:
        while self._t < t:
            self._advance()
        return stepped_back(self._people, self._before, (self._t - t) / _STEP)

    def _begin(self, phase: str) -> None:
        rng, places = self._rng, self._people["position"]
        self._phase, self._began = phase, self._t
        self._ends = self._t + rng.uniform(*_SECONDS[phase])
        self._goals, self._speeds = places.copy(), rng.uniform(0.5, 1.2, len(places))
        self._fidgets = rng.uniform(0.0, 0.25)  # moves a second, for each player
        if phase == "huddling":
            centre = (places.mean(axis=0) + rng.uniform(0.1, 0.9, 2) * self._size) / 2
            spots = rng.normal(size=places.shape)
            spots *= np.sqrt(rng.random((len(spots), 1))) / np.hypot(*spots.T)[:, None]
            self._goals = centre + rng.uniform(0.4, 0.9) * self._huddle_radius() * spots
            self._speeds *= 2
            if len(places) > 5 and rng.random() < 0.4:  # someone keeps out of it
                self._goals[0] = places[0]
        elif phase == "standing" and self._is_close():
            self._goals = rng.uniform(_EDGE, self._size - _EDGE, places.shape)

    def _advance(self) -> None:
        self._before, self._t = self._people.copy(), self._t + _STEP
        if self._t >= self._ends:
            self._begin(str(self._rng.choice([one for one in _SECONDS if one != self._phase])))
        people = self._people
        wanted = self._chase() if self._phase == "chasing" else self._amble()
        people["position"] += (people["velocity"] + 0.3 * (wanted - people["velocity"])) * _STEP
        push_apart(people["position"])
        np.clip(people["position"], _EDGE, self._size - _EDGE, out=people["position"])
        people["velocity"] = (people["position"] - self._before["position"]) / _STEP
        walk(people, _STEP)

    def _chase(self) -> Floats:
        self._played += self._pace * _STEP
        chasers = self._players.at(self._played)
        for pose in ("crouch", "arm_lift", "arm_spread"):
            self._people[pose] = chasers[pose]
        lag = (chasers["position"] - self._people["position"]) / _REJOINING_SECONDS
        wanted: Floats = self._pace * chasers["velocity"] + np.clip(lag, -2.0, 2.0)
        return wanted

    def _amble(self) -> Floats:
        rng, count = self._rng, len(self._people)
        stride = 0.1 if self._phase == "huddling" else 0.5
        moves = rng.random((count, 1)) < self._fidgets * _STEP
        self._goals += moves * rng.normal(0, stride, (count, 2))
        offsets = self._goals - self._people["position"]
        speeds = np.minimum(2.0, self._speeds / (np.hypot(*offsets.T) + 1e-9))
        wanted: Floats = offsets * speeds[:, None] + rng.normal(0, 0.1, (count, 2))
        return wanted

    def _huddle_radius(self) -> float:
        return 0.2 + 0.25 * math.sqrt(len(self._people))

    def _is_close(self) -> bool:
        """Whether four in five are within a huddle's radius of the middle."""
        places = self._people["position"]
        distances = np.hypot(*(places - np.median(places, axis=0)).T)
        return bool(np.quantile(distances, 0.8, method="higher") < self._huddle_radius())


def playtime_scenes(
    field: PlayField, count: int, seed: int, seconds: float
) -> Iterator[tuple[Scene, str]]:
    """Each tick's scene, and the true activity."""
    rng, crowd = np.random.default_rng([seed, count, 8]), Playtime(field, count, seed)
    game = PlainTag(REFERENCE_SITE.model_copy(update={"field": field}), seed)
    noise = rng.uniform(0.1, 1.0) * _MOST_NOISE * np.sqrt(1 - _NOISE_KEPT**2)
    errors, is_lost = np.zeros((count, 2)), np.zeros(count, bool)
    for tick in range(round(seconds / _TICK)):
        t = round(tick * _TICK, 6)
        people = crowd.at(t)
        errors = _NOISE_KEPT * errors + rng.normal(0, noise, errors.shape)
        is_lost ^= rng.random(count) < _TICK * np.where(is_lost, _RETURNS, _LOSSES * (count > 3))
        motions = np.column_stack([people["position"] + errors, people["velocity"]]).tolist()
        tracks = [
            Track(number, x, y, vx, vy, float(people["stature"][number - 1]), True)
            for number, (x, y, vx, vy) in enumerate(motions, 1)
            if not is_lost[number - 1]
        ]
        game.step(t, tracks)
        crowd.watch(game.scene)
        yield game.scene, crowd.activity


def playtime_clip(field: PlayField, count: int, seed: int, seconds: float) -> Clip:
    rows = [
        (scene.t, one.id - 1, (one.x, one.y), ROLES.index(one.role), activity)
        for scene, activity in playtime_scenes(field, count, seed, seconds)
        for one in sorted(scene.circles, key=lambda one: one.id)
    ]
    t, player, xy, role, activity = zip(*rows, strict=True)
    return Clip(
        f"game{seed}",
        tuple(str(number + 1) for number in range(count)),
        np.array(t),
        np.array(player),
        np.array(xy),
        np.array(role, np.int8),
        np.array(activity, object),
    )
