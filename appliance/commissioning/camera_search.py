"""The search for the fewest cameras that see a field, straight or tilted.

It moves one camera at a time to the best of a batch of random poses. An even number hang in
pairs, opposite each other, and a large field repeats one block. The same room gives the same rig.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, product

import numpy as np
from scipy.spatial.transform import Rotation

from appliance.commissioning.room import KEEP_AWAY, Beam, Box, Room
from appliance.commissioning.sight import (
    BORDER,
    CLEARANCE,
    MOST_HIDDEN,
    MOST_LOST,
    Sight,
    places_on,
    sight_from,
)
from appliance.model.errors import UserError
from appliance.model.sensors import SensorModel
from appliance.perception.coverage import ADULT_HEIGHT, SEAM_OVERLAP, seams_of
from appliance.site.camera import Camera
from appliance.site.schema import MAX_SENSORS, PlayField, Sensor
from native.arrays import Flags, Floats

MOST_TILT, LOWEST_MOUNT = 65, 2.4

# A pose is a row of x, y and height, tilt and yaw in degrees, and 1 for a tilt along the long side.
_HEIGHT, _TILT, _YAW, _SIDEWAYS = 2, 3, 4, 5
_ROUNDING = np.array([0.05, 0.05, 0.1, 1, 5, 1])
_LARGEST_MOVE = np.array([1, 1, 0.4, 15, 25, 0])
_TRIALS, _RANDOM_STARTS, _PLACES = 64, 64, 250
_ROUGH = (1, 0.8, 0.6, 0.45, 0.3, 0.3)  # shares of the largest move, for each turn of all cameras
_FINE = ((0.6, 0.4, 0.3), (0.3, 0.2, 0.2), (0.2, 0.15, 0.1), (0.1, 0.1), (0.1, 0.06))
_BLOCK = 6  # cameras' best views, in the area of the largest block
_BARRED = 9  # more than any cost
_MENDING = (1, 0.7, 0.55, 0.3, 0.2, 0.1)
_MOVED_AT_ONCE, _MOST_REPAIRS = 6, 40
_TRIES, _SAME_TROUBLE = 4, 3.0  # repairs within so many metres, before a camera is added there


def propose_sensors(
    room: Room, model: SensorModel, beams: Sequence[Beam] = ()
) -> tuple[Sensor, ...]:
    search = _Search(model, room, np.array(room.field.size), beams=beams, obstacles=room.obstacles)
    poses = search.repaired(_in_open_room(model, room))
    poses = poses[np.lexsort(poses[:, :2].T)].round(2)
    poses[:, _YAW] = 180 - (180 - poses[:, _YAW]) % 360
    names = place_names(poses[:, :2] / room.field.size)
    return tuple(
        _sensor(name, model, pose[:3], turn)
        for name, pose, turn in zip(names, poses, _rotations(poses), strict=True)
    )


def place_names(shares: Floats) -> list[str]:
    """From places as shares of the field's sides, with x to the east and y to the north."""
    names = [
        "-".join(filter(None, [("south", "", "north")[y], ("west", "", "east")[x]])) or "middle"
        for x, y in np.digitize(shares.round(3), [0.42, 0.5801])
    ]
    numbers = {name: count(1) for name, times in Counter(names).items() if times > 1}
    return [f"{name}-{next(numbers[name])}" if name in numbers else name for name in names]


def _sensor(name: str, model: SensorModel, position: Floats, rotation: Floats) -> Sensor:
    pose = {"position": (position + 0.0).tolist(), "rotation": rotation.tolist()}  # no -0.0
    return Sensor.model_validate({"name": name, "model": model.name, **pose})


def _rotations(poses: Floats) -> Floats:
    tilt, sideways = poses[:, _TILT], poses[:, _SIDEWAYS]
    return np.column_stack([tilt * (1 - sideways), tilt * sideways, poses[:, _YAW]])


def _in_open_room(model: SensorModel, room: Room) -> Floats:
    """The rig for the room without its obstacles and beams."""
    size = np.array(room.field.size)
    whole = _Search(model, room, size)
    views = size.prod() / whole.largest_view()
    blocks = np.ones(2, int)
    while views / blocks.prod() > _BLOCK and blocks.prod() < MAX_SENSORS:
        blocks[(size / blocks).argmax()] += 1
    pitch = (size - 2 * BORDER) / blocks
    block = _Search(model, room, pitch + 2 * BORDER)
    shifts = np.pad(np.array(list(np.ndindex(*blocks))) * pitch, ((0, 0), (0, 4)))
    fewest = math.ceil(min(views / len(shifts), MAX_SENSORS + 1))
    for cameras in range(fewest, MAX_SENSORS // len(shifts) + 1):
        if cameras % 2 == 0 or cameras < 8:
            for poses in block.rigs(cameras):
                rig: Floats = (shifts[:, None] + poses).reshape(-1, 6)
                if whole.is_good(rig):
                    return rig
    raise UserError(
        f"from {whole.high[_HEIGHT]:g} m, a field of {size[0]:g} x {size[1]:g} m needs more than "
        f"{MAX_SENSORS} sensors. Choose a smaller field, a higher room or a wider --camera."
    )


class _Search:
    def __init__(
        self,
        model: SensorModel,
        room: Room,
        size: Floats,
        beams: Sequence[Beam] = (),
        obstacles: Sequence[Box] = (),
    ) -> None:
        self.size, top = size, min(room.ceiling, model.highest_mount)
        margins = np.maximum(room.margins - KEEP_AWAY, 0)
        self.low = np.array([*-margins, min(LOWEST_MOUNT, top), 0, -np.inf, 0])
        self.high = np.array([*size + margins, top, MOST_TILT, np.inf, 1])
        self._camera = Camera.of(_sensor("trial", model, np.array([0, 0, top]), np.zeros(3)))
        self._in_the_way: list[Beam | Box] = [*beams, *obstacles]
        self._obstacles = [box for box in obstacles if box.low[2] < top]
        self._random = np.random.default_rng(0)
        self._coarse = places_on(size, min(math.sqrt(size.prod() / _PLACES), 0.75))
        self._fine = places_on(size)

    def largest_view(self) -> float:
        """The most square metres that one camera covers. Where a crowd hides, it takes two."""
        step, reach = 0.2, 2 * self._camera.model.head_range
        tilts = product(range(0, MOST_TILT + 1, 5), (0, 1))
        poses = np.array([(reach, reach, self.high[_HEIGHT], tilt, 0, way) for tilt, way in tilts])
        sight = self._sight(poses, places_on((2 * reach, 2 * reach), step))
        shares = (sight.clearance >= CLEARANCE) * np.where(sight.hidden > MOST_HIDDEN, 0.5, 1)
        return float(max(shares.sum(axis=1).max(), 1) * step**2)

    def is_good(self, poses: Floats) -> bool:
        """Whether it keeps the rules, and its seams are wide enough to calibrate by walking."""
        if (
            self._is_in_the_way(poses).any()
            or not self._sight(poses, self._fine).together().is_good
        ):
            return False
        cameras = [
            replace(self._camera, position=pose[:3], axes=axes)
            for pose, axes in zip(poses, self._axes(poses), strict=True)
        ]
        seams = seams_of(cameras, PlayField(size=self.size.tolist()), ADULT_HEIGHT)
        return all(seam.overlap >= SEAM_OVERLAP for seam in seams)

    def rigs(self, cameras: int) -> Iterator[Floats]:
        """The best that it finds with so many cameras, best first, if they see every place."""
        is_paired = cameras % 2 == 0
        rough = [
            self._improved(start[: cameras // (1 + is_paired)], _ROUGH, self._coarse, is_paired)
            for start in self._starts(cameras)
        ]
        found = []
        for _, poses in sorted(rough, key=lambda one: one[0])[
            : max(12 // cameras, 1) + (cameras < 8)
        ]:
            places = self._coarse
            for shares in _FINE:
                _, poses = self._improved(poses, shares, places, is_paired)
                rig = np.vstack([poses, self._opposite(poses)]) if is_paired else poses
                sight = self._sight(rig, self._fine).together()
                if np.mean(sight.clearance < CLEARANCE) > 0.05:
                    break
                worst = self._worst(sight)
                places = np.vstack([worst, places, self.size - worst[::-1]], dtype=np.float32)
            if sight.clearance.min() >= CLEARANCE:
                found.append((float(_cost(sight) + _awkwardness(rig).mean()), rig))
        yield from (rig for _, rig in sorted(found, key=lambda one: one[0]))

    def repaired(self, poses: Floats) -> Floats:
        """Moves cameras out of the way and to where they see round obstacles, or adds some."""
        places, troubles = self._coarse, np.zeros((0, 2))
        for _ in range(_MOST_REPAIRS):
            sight = self._sight(poses, self._fine).together()
            is_in_the_way = self._is_in_the_way(poses)
            if sight.is_good and self.is_good(poses):
                return poses
            worst = self._worst(sight)
            trouble = poses[is_in_the_way.argmax(), :2] if is_in_the_way.any() else worst[0]
            is_stuck = np.sum(np.hypot(*(troubles - trouble).T) < _SAME_TROUBLE) >= _TRIES
            if is_stuck and len(poses) < MAX_SENSORS:
                poses = np.vstack([poses, [*trouble, self.high[_HEIGHT], 0, 0, 0]])
            troubles = np.vstack([troubles[: 0 if is_stuck else None], trouble])
            order = np.argsort(np.hypot(*(poses[:, :2] - trouble).T))
            moved, kept = np.split(poses[order], [_MOVED_AT_ONCE])
            places = np.vstack([worst, places])
            is_theirs = self._sight(moved, places).together().clearance > -1
            near = places[is_theirs | (np.hypot(*(places - trouble).T) < _SAME_TROUBLE)]
            fixed = self._sight(kept, near).together() if len(kept) else None
            poses = np.vstack([self._improved(moved, _MENDING, near, False, fixed)[1], kept])
        raise UserError(
            "no rig was found that sees round the obstacles and stays out of the projectors' "
            "beams. Give the --room, so that cameras may hang beside the field, or a smaller field."
        )

    def _improved(
        self,
        poses: Floats,
        shares: Sequence[float],
        places: Floats,
        is_paired: bool,
        fixed: Sight | None = None,
    ) -> tuple[float, Floats]:
        def sight_of(some: Floats) -> Sight:
            sight = self._sight(some, places)
            return sight.beside(Sight(*(part[:, ::-1] for part in sight))) if is_paired else sight

        poses, sights = poses.copy(), sight_of(poses)
        for share, one in product(shares, range(len(poses))):
            rest = Sight(*(np.delete(part, one, axis=0) for part in sights)).together()
            trials = self._near(poses[one], share)
            tried = sight_of(trials)
            costs = _cost(tried.beside(rest.beside(fixed) if fixed else rest))
            others = np.delete(poses, one, axis=0)[:, :3]
            apart = np.linalg.norm(trials[:, None, :3] - others, axis=2).min(axis=1, initial=np.inf)
            is_barred = self._is_in_the_way(trials) | (apart < 2 * KEEP_AWAY)
            best = np.argmin(costs + _awkwardness(trials) / len(poses) + _BARRED * is_barred)
            poses[one] = trials[best]
            for part, new in zip(sights, tried, strict=True):
                part[one] = new[best]
        return float(costs[best] + _awkwardness(poses).mean()), poses

    def _starts(self, cameras: int) -> Iterator[Floats]:
        """Straight grids, and cameras strewn at random."""
        for columns in range(1, cameras + 1):
            tile = self.size / (columns, cameras // columns)
            if cameras % columns == 0 and max(tile) < 3 * min(tile):
                middles = (np.array(list(np.ndindex(columns, cameras // columns))) + 0.5) * tile
                rest = (self.high[_HEIGHT], 0, 0 if tile[0] > tile[1] else 90, 0)
                yield np.column_stack([middles, np.tile(rest, (cameras, 1))])
        for _ in range(_RANDOM_STARTS // cameras if cameras < 8 else 2):
            yield self._anywhere(cameras, self.size / 2).clip(self.low, self.high)

    def _anywhere(self, number: int, middle: Floats) -> Floats:
        """Poses round a place, each facing some part of the field."""
        reach = np.minimum(0.8 * self.size, self._camera.model.head_range)
        places, aims = middle + self._random.uniform(-reach, reach, (2, number, 2))
        east, north = (aims.clip(0, self.size) - places).T
        sideways, tilts = self._random.integers(2, size=number), self._random.random(number)
        yaws = np.degrees(np.arctan2(north, east)) - 90 - 90 * sideways
        heights = np.full(number, self.high[_HEIGHT])
        return np.column_stack([places, heights, MOST_TILT * tilts, yaws, sideways])

    def _near(self, pose: Floats, share: float) -> Floats:
        moves = self._random.normal(size=(_TRIALS, 6)) * _LARGEST_MOVE * share
        poses = pose + moves * (self._random.random(moves.shape) < 0.6)
        if share > 0.5:
            poses[_TRIALS // 2 :] = self._anywhere(_TRIALS // 2, pose[:2])
        poses[1::3, _YAW] = np.round(poses[1::3, _YAW] / 90) * 90
        poses[1::8, _TILT], poses[0] = 0, pose
        return np.asarray(np.clip(np.round(poses / _ROUNDING) * _ROUNDING, self.low, self.high))

    def _opposite(self, poses: Floats) -> Floats:
        return np.asarray(poses * (-1, -1, 1, 1, 1, 1) + (*self.size, 0, 0, 180, 0))

    def _worst(self, sight: Sight) -> Floats:
        """Some of the places that a coarse grid missed, worst first."""
        return self._fine[np.argsort(-_shortfall(sight))[:60:5]]

    def _is_in_the_way(self, poses: Floats) -> Flags:
        inside = [one.holds(poses[:, :3]) for one in self._in_the_way]
        return np.asarray(np.any([np.zeros(len(poses), bool), *inside], axis=0))

    def _axes(self, poses: Floats) -> Floats:
        turns = Rotation.from_euler("xyz", _rotations(poses), degrees=True).as_matrix()
        return np.asarray(turns @ self._camera.axes)

    def _sight(self, poses: Floats, places: Floats) -> Sight:
        return sight_from(self._camera, poses[:, :3], self._axes(poses), places, self._obstacles)


def _shortfall(sight: Sight) -> Floats:
    """How far each place is from the rules, with some to spare."""
    crowded = np.maximum(sight.hidden - 0.9 * MOST_HIDDEN, 0)
    return np.asarray(np.clip(CLEARANCE + 0.05 - sight.clearance, 0, 1) + np.minimum(crowded, 0.2))


def _cost(sight: Sight) -> Floats:
    """The rules come first. Then a centimetre of noise weighs as much as 1 % of the field lost."""
    short = _shortfall(sight)
    each = 3 * short + sight.lost + 0.5 * sight.hidden + sight.noise
    too_lost = np.maximum(sight.lost.mean(axis=-1) - 0.9 * MOST_LOST, 0)
    return np.asarray(each.mean(axis=-1) + 0.5 * short.max(axis=-1) + 3 * too_lost)


def _awkwardness(poses: Floats) -> Floats:
    """A steep view shows heads apart, and a camera is easiest to hang straight and square."""
    tilts, is_askew = poses[:, _TILT], poses[:, _YAW] % 90 != 0
    return np.asarray(0.02 * (tilts / MOST_TILT) ** 2 + 0.003 * (tilts > 0) + 0.004 * is_askew)
