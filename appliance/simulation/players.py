"""Simulated players of differing speed and skill who chase, flee, feint, rest and bump."""

from typing import NamedTuple

import numpy as np

from appliance.model.scene import Circle, Scene
from appliance.simulation.aims import Aim, Choice, aim_of
from appliance.simulation.people import push_apart, stepped_back, varied_people, walk
from appliance.site.schema import PlayField
from native.arrays import Floats, Records

_OWN_CIRCLE = 0.6  # a player takes the nearest circle within this for their own

SLOW_SPEED = 0.6

_STEP = 1 / 60
_WAITING_PLACE = 0.6  # beyond the boundary
_EDGE = 0.25  # how near the boundary a head comes
_USUAL_REACH = 0.9  # of two circles. Players keep further from larger ones
_THREAT_RANGE = 2.8
_FEINT_RANGE = 1.8
_DETOUR = 3.0  # the furthest that anyone goes for a power-up or a rescue
_FAR = 100.0
_FEINT_SECONDS = 0.45
# Lift and spread of both arms: hanging, one raised, both raised, outstretched.
_GESTURES = np.array(
    [[[0, 0], [0, 0]], [[2.9, 0], [1.2, 0]], [[2.7, 2.7], [1.4, 1.4]], [[1.5, 1.5], [1.5, 1.5]]]
)


class Noticed:
    """Players are counted by their rows, since they cannot see the tracker's ids."""

    def __init__(self, scene: Scene, positions: Floats) -> None:
        self.scene = scene
        self.is_tagger, self.is_frozen, self.is_safe = np.zeros((3, len(positions)), bool)
        self.radius = np.zeros(len(positions))
        owners = {}
        self.circles: dict[int, Circle] = {}
        if len(positions) and scene.circles:
            offsets = np.array([(one.x, one.y) for one in scene.circles])[:, None] - positions
            distances = np.hypot(offsets[..., 0], offsets[..., 1])
            for circle, owner, distance in zip(
                scene.circles, distances.argmin(axis=1), distances.min(axis=1), strict=True
            ):
                if distance < _OWN_CIRCLE:
                    owners[circle.id], self.radius[owner] = int(owner), circle.radius
                    self.circles[int(owner)] = circle
                    self.is_tagger[owner] = circle.role == "tagger"
                    self.is_frozen[owner] = circle.role == "frozen"
                    self.is_safe[owner] = circle.protection > 0 or circle.shield > 0
        self.groups = {  # of those who are told to wait
            int(distances.argmin()): one.waits_with
            for one in scene.bystanders
            if one.waits_with is not None and len(positions)
            if (distances := np.hypot(*(positions - (one.x, one.y)).T)).min() < _OWN_CIRCLE
        }
        self.arrows = {owners[a]: owners[b] for a, b in scene.arrows if {a, b} <= owners.keys()}

    def power_ups_for(self, player: int) -> Floats:
        """Where those lie that would help."""
        useful = [
            (one.x, one.y)
            for one in self.scene.power_ups
            if (one.kind == "bigger") == self.is_tagger[player]
        ]
        return np.reshape(useful, (-1, 2))


class Cast(NamedTuple):
    top_speeds: tuple[float, float]  # each player's is drawn from between these
    arrow_heed: float = 0.75  # the chance that a tagger follows an arrow
    slow: int = 0  # so many, the first, move as in a wheelchair


ATHLETES = Cast((2.6, 5.0))  # the hardest to track
MIXED_AGES = Cast((1.2, 4.0))


class Players:
    """They learn their roles as children do, by watching the floor."""

    def __init__(self, field: PlayField, count: int, seed: int, cast: Cast = ATHLETES) -> None:
        self._rng = rng = np.random.default_rng([seed, count])
        self._size = np.array(field.size)
        self._people = varied_people(count, rng)
        self._people["position"] = self._places(count)
        self._inset = np.full((count, 1), _EDGE)  # how far inside the boundary each keeps
        for _ in range(20):
            self._keep_apart()
        self._before, self._t = self._people.copy(), 0.0
        self._top_speed = rng.uniform(*cast.top_speeds, count)
        self._top_speed[: cast.slow], self._slow = SLOW_SPEED, cast.slow
        self._groups = np.full(count, -1)  # as each remembers theirs, while the class takes turns
        self._skill = rng.random(count)
        self._stamina = rng.uniform(0.5, 1.0, count)
        self._resting = np.zeros(count, bool)
        self._goal = self._places(count)
        self._wanted = np.zeros((count, 2))
        self._decide_at, self._feint_until = np.zeros(count), np.zeros(count)
        self._gesture = np.zeros((count, 2, 2))
        self._floor = Noticed(Scene(0.0), self._people["position"])
        self._arrow_heed, self._heeds_arrow = cast.arrow_heed, np.zeros(count, bool)
        self.prey: dict[int, int] = {}  # whom each tagger is after, by row
        self._aims: dict[int, Aim | None] = {}

    def watch(self, scene: Scene) -> None:
        before, self._floor = self._floor, Noticed(scene, self._people["position"])
        for tagger in np.flatnonzero(self._floor.is_tagger & ~before.is_tagger).tolist():
            self._wanted[tagger] *= 0.3
            self._decide_at[tagger] = self._t + 1.1 - 0.5 * self._skill[tagger]
        for tagger, runner in self._floor.arrows.items():
            if before.arrows.get(tagger) != runner:
                self._heeds_arrow[tagger] = self._rng.random() < self._arrow_heed
        self.prey = {one: prey for one, prey in self.prey.items() if self._floor.is_tagger[one]}
        self._mind_turns(scene)

    def _mind_turns(self, scene: Scene) -> None:
        """Whoever is given no group at a split is of the one that plays."""
        if not scene.turn or self._groups.max(initial=-1) < 0:
            self._groups[:] = scene.turn.group if scene.turn else -1
        for player, group in self._floor.groups.items():
            is_called = scene.turn and scene.turn.is_beginning and not self._waits(player)
            self._groups[player] = self._groups[player] if is_called else group

    def _waits(self, player: int) -> bool:
        turn = self._floor.scene.turn
        return bool(turn and self._groups[player] != turn.group)

    def at(self, t: float) -> Records:
        while self._t < t:
            self._advance()
        return stepped_back(self._people, self._before, (self._t - t) / _STEP)

    def _advance(self) -> None:
        people = self._people
        self._before = people.copy()
        self._t += _STEP
        for player in np.flatnonzero(self._decide_at <= self._t):
            self._decide(int(player))
        change = self._wanted + self._steering_clear() - people["velocity"]
        most = (9 + 11 * self._skill) * _STEP
        share = np.minimum(most / (np.hypot(*change.T) + 1e-9), 10 * _STEP)
        people["position"] += (people["velocity"] + change * share[:, None]) * _STEP
        self._keep_apart()
        self._keep_slow()
        people["velocity"] = (people["position"] - self._before["position"]) / _STEP
        walk(people, _STEP)
        effort = np.hypot(*people["velocity"].T) / self._top_speed
        self._stamina = np.clip(self._stamina + _STEP * (0.07 - 0.4 * effort**2), 0, 1)
        self._resting = np.where(self._resting, self._stamina < 0.4, self._stamina < 0.05)
        ease = 6 * _STEP
        people["crouch"] += ease * (0.6 * (self._resting & (effort < 0.15)) - people["crouch"])
        people["arm_lift"] += ease * (self._gesture[:, 0] - people["arm_lift"])
        people["arm_spread"] += ease * (self._gesture[:, 1] - people["arm_spread"])

    def _decide(self, player: int) -> None:
        self._decide_at[player] = self._t + 0.3 - 0.18 * self._skill[player]
        if self._rng.random() < 0.08:
            self._gesture[player] = _GESTURES[self._rng.choice(4, p=[0.7, 0.1, 0.1, 0.1])]
        floor = self._floor
        self.prey.pop(player, None)
        is_waiting = floor.is_tagger[player] and floor.scene.phase == "countdown"
        if self._waits(player) or self._inset[player] < _EDGE:
            self._change_sides(player)
        elif is_waiting or floor.is_frozen[player] or floor.scene.phase == "paused":
            self._wanted[player] = 0.0
        elif floor.scene.score and floor.scene.phase == "playing" and player in floor.circles:
            self._play_for_points(player)
        elif floor.is_tagger[player]:
            self._chase(player)
        elif not (self._flee(player) or self._run_errand(player, _DETOUR)):
            self._roam(player)

    def _change_sides(self, player: int) -> None:
        """Walks off the field by the shortest way, or back onto it."""
        here = self._people["position"][player]
        depths = np.r_[here, self._size - here]
        outward = np.array([[-1, 0], [0, -1], [1, 0], [0, 1]])[depths.argmin()]
        goal = -_WAITING_PLACE if self._waits(player) else 1.0
        self._inset[player] = _EDGE if depths.min() > goal - 0.3 > 0 else -_WAITING_PLACE - 0.3
        speed = min(self._top_speed[player], 1.3)
        self._wanted[player] = outward * np.clip(2 * (depths.min() - goal), -speed, speed)

    def _play_for_points(self, player: int) -> None:
        floor, here = self._floor, complex(*self._people["position"][player])
        before, skill = self._aims.get(player), self._skill[player]
        me, speed = floor.circles[player], self._top_speed[player]
        aim = aim_of(Choice(floor.scene, me, here, before, skill, speed, self._rng))
        self._aims[player] = aim
        if not aim:
            self._roam(player)
            return
        way = aim.at - here
        pace = aim.pace * (min(abs(way) / 1.5, 1.0) if aim.stops else 1.0)
        # Whoever is held to a slow speed goes at all of it.
        pace = min(2 * pace, 1.0) if player < self._slow else pace
        self._head_along(player, np.array([way.real, way.imag]), pace)

    def _distances(self, player: int) -> Floats:
        """To everyone, as they feel: a large circle brings its owner nearer."""
        offsets = self._people["position"] - self._people["position"][player]
        reach = self._floor.radius + self._floor.radius[player]
        distances: Floats = np.maximum(np.hypot(*offsets.T) - reach + _USUAL_REACH, 0.0)
        return distances

    def _chase(self, player: int) -> None:
        floor, positions = self._floor, self._people["position"]
        distances = self._distances(player) + _FAR * (floor.is_safe | floor.is_frozen)
        distances[floor.is_tagger | (self._inset[:, 0] < _EDGE)] = np.inf
        prey = int(distances.argmin())
        if self._heeds_arrow[player] and player in floor.arrows:
            prey = floor.arrows[player]
        elif self._run_errand(player, min(distances[prey], _DETOUR)):
            return
        if is_in_play := distances[prey] < _FAR:
            self.prey[player] = prey
        lead = 0.3 * self._skill[player] * self._people["velocity"][prey]
        direction = positions[prey] - positions[player] + lead
        self._head_along(player, direction, 1.0 if is_in_play else 0.15)
        if distances[prey] < 1.5:
            self._gesture[player] = [[1.5, 0.0], [0.2, 0.0]]

    def _run_errand(self, player: int, within: float) -> bool:
        """To the nearest power-up, or frozen runner to free, if there is one."""
        floor, positions = self._floor, self._people["position"]
        frozen = positions[floor.is_frozen & ~floor.is_tagger[player]]
        offsets = np.vstack([floor.power_ups_for(player), frozen]) - positions[player]
        distances = np.hypot(*offsets.T)
        if is_near := bool((distances < within).any()):
            self._head_along(player, offsets[distances.argmin()], 0.7)
        return is_near

    def _flee(self, player: int) -> bool:
        threats = self._distances(player) + _FAR * ~self._floor.is_tagger
        tagger = int(threats.argmin())
        if (threat := threats[tagger]) > _THREAT_RANGE:
            return False
        here = self._people["position"][player]
        away = here - self._people["position"][tagger]
        distance = float(np.hypot(*away)) + 1e-9
        if self._t < self._feint_until[player]:
            return True
        inward = (self._size / 2 - here) / (self._size / 2)
        sideways = np.array([-away[1], away[0]]) / distance
        sideways *= np.sign(sideways @ inward) or 1.0
        if threat < _FEINT_RANGE and self._rng.random() < 0.3 * self._skill[player]:
            self._feint_until[player] = self._t + _FEINT_SECONDS
            against = -np.sign(sideways @ self._people["velocity"][player]) or 1.0
            self._head_along(player, against * sideways + 0.2 * away / distance, 1.0)
        else:
            cornered = float(np.abs(inward).max()) ** 3
            direction = away / distance + inward**3 + 1.5 * cornered * sideways
            self._head_along(player, direction, min(1.0, 1.5 - 1.2 * threat / _THREAT_RANGE))
        return True

    def _roam(self, player: int) -> None:
        if self._rng.random() < 0.07:
            self._goal[player] = self._places(1)[0]
        spark = self._floor.scene.spark
        goal = self._goal[player] if spark is None else np.array(spark)
        offset = goal - self._people["position"][player]
        pace = 0.0 if self._resting[player] else min(0.4, 0.4 * float(np.hypot(*offset)))
        self._head_along(player, offset, pace)

    def _head_along(self, player: int, direction: Floats, pace: float) -> None:
        speed = self._top_speed[player] * pace * (0.6 if self._resting[player] else 1.0)
        self._wanted[player] = direction / (np.hypot(*direction) + 1e-9) * speed

    def _steering_clear(self) -> Floats:
        """A wish to avoid others and the boundary, too weak to prevent every bump."""
        ahead = self._people["position"] + 0.25 * self._people["velocity"]
        offsets = ahead[:, None] - ahead[None]
        crowding = np.maximum(0.7 - np.hypot(offsets[..., 0], offsets[..., 1]), 0.0)
        overshoot = ahead - np.clip(ahead, self._inset, self._size - self._inset)
        steering: Floats = 8 * (offsets * crowding[..., None]).sum(axis=1) - 8 * overshoot
        return steering

    def _keep_apart(self) -> None:
        positions = self._people["position"]
        push_apart(positions)
        np.clip(positions, self._inset, self._size - self._inset, out=positions)

    def _keep_slow(self) -> None:
        """Not even a bump moves them faster."""
        before, now = self._before["position"][: self._slow], self._people["position"][: self._slow]
        lengths = np.hypot(*(now - before).T)[:, None]
        now[:] = before + (now - before) * np.minimum(SLOW_SPEED * _STEP / (lengths + 1e-12), 1.0)

    def _places(self, count: int) -> Floats:
        return self._rng.uniform(_EDGE + 0.15, self._size - _EDGE - 0.15, (count, 2))
