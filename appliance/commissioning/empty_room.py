"""The first step: each sensor's picture of the empty room, and its height and tilt."""

import math
from collections import deque
from collections.abc import Collection, Mapping

import numpy as np

from appliance.commissioning.io import CalibrationIO
from appliance.commissioning.poses import entry, revised, shift_between
from appliance.model.errors import UserError
from appliance.model.frames import Frame
from appliance.model.scene import Guide
from appliance.perception.background import learn_background, stands_before, steady_room
from appliance.perception.detector import Detector, clear_heads, tops_of
from appliance.perception.floor import find_floor, require_millimetres
from appliance.site.calibration import CalibratedSite, Calibration
from appliance.site.camera import Camera
from appliance.site.schema import Mask, Sensor
from appliance.storage.site.backgrounds import store_background
from native.arrays import Depth, Floats
from native.detection.head_score import OBVIOUS
from native.detection.heads import HEAD

PATIENCE_SECONDS = 90.0

_FRAMES, _FRAME_SECONDS = 20, 0.09
_FEWEST_RECORDED = 5
_KNEE_HEIGHT, _MOVING_POINTS = 0.3, 6  # 6 points are about a hand's breadth squared
_SAME_TOP = (0.15, 0.15, 0.2)
_STATURE, _STATURE_RANGE = 1.6, 0.4  # the backs of chairs are lower
_HEIGHT_DOUBT = 1.0  # metres from the site file's, past which the plane is not the floor
_UNMOVED = 0.03
_LEAVE = "Leave the field"


def calibrate_background(
    site: CalibratedSite, io: CalibrationIO, chosen: Collection[int]
) -> Calibration:
    rooms = _empty_rooms(site, io, chosen)
    return _with_rooms(site.with_intrinsics(io.intrinsics()), rooms)


def learnt_backgrounds(
    site: CalibratedSite, io: CalibrationIO, chosen: Collection[int]
) -> Calibration:
    """From a recording that need never be empty."""
    rooms = {}
    for number in chosen:
        sensor, samples = site.sensors[number], io.samples(number)
        if not samples:
            raise UserError(f"no frame of sensor {sensor.name} could be read. Record again.")
        rooms[number] = learn_background(level_camera(sensor, samples[0]), samples)
    return _with_rooms(site, rooms)


def level_camera(sensor: Sensor, picture: Depth) -> Camera:
    floor = find_floor(picture, sensor)
    return Camera.of(floor.sensor if floor else sensor, picture.shape[:2])


class _Watch:
    """One sensor's frames since anyone was last in its view."""

    def __init__(self, sensor: Sensor, first: Depth, masks: Collection[Mask]) -> None:
        self.camera, self._masks = level_camera(sensor, first), tuple(masks)
        self._detector = Detector([self.camera], [None], self._masks)
        self.frames: deque[Depth] = deque(maxlen=_FRAMES)
        self._tops: deque[Floats] = deque(maxlen=_FEWEST_RECORDED)
        self.heads = np.zeros(0, HEAD)  # in the newest frame
        self.intruder: Floats | None = None  # where someone was last seen

    def sees_someone(self, frame: Frame) -> bool:
        """By an unmistakable head that holds its shape, for they may be standing quite still."""
        heads = self._detector.detect(frame._replace(sensor=0))
        self.heads = heads = clear_heads(heads)
        is_sure = (heads["head_score"] > OBVIOUS) & (
            abs(heads["height"] - _STATURE) < _STATURE_RANGE
        )
        tops = tops_of(heads[is_sure])
        self._tops.append(tops)
        for top in tops if len(self._tops) == _FEWEST_RECORDED else ():
            seen = sum((abs(then - top) < _SAME_TOP).all(axis=1).any() for then in self._tops)
            if seen >= _FEWEST_RECORDED - 1:
                self.intruder = top[:2]
                self.frames.clear()
                return True
        self.frames.append(frame.depth)
        return False

    def room(self) -> Depth | None:
        """None if something moved against it, such as legs whose head is out of view."""
        room = steady_room(self.camera, self.frames, len(self.frames))
        detector = Detector([self.camera], [room], self._masks)
        for index in reversed(range(len(self.frames))):
            depth = self.frames[index]
            detector.detect(Frame(0, 0.0, depth * stands_before(self.camera, depth, room)))
            points = detector.foreground(0.0).T.astype(float)
            if len(moving := points[points[:, 2] > _KNEE_HEIGHT]) >= _MOVING_POINTS:
                self.intruder = np.median(moving, axis=0)[:2]
                self.frames = deque(list(self.frames)[index + 1 :], _FRAMES)
                return None
        return room


def _empty_rooms(
    site: CalibratedSite, io: CalibrationIO, chosen: Collection[int]
) -> dict[int, Depth]:
    watches: dict[int, _Watch] = {}
    rooms: dict[int, Depth] = {}
    due, start = dict.fromkeys(chosen, -math.inf), math.inf
    io.show(Guide(_LEAVE, "Nobody may be in any sensor's view"))
    for frame in io.frames(chosen, lambda sensor, t: t >= due[sensor]):
        number, start = frame.sensor, min(start, frame.t)
        if number not in watches:
            watches[number] = _Watch(site.sensors[number], frame.depth, site.masks)
        watch, due[number] = watches[number], frame.t + _FRAME_SECONDS
        if watch.sees_someone(frame) and io.is_live:
            # Their legs may be standing still at the edge of another view.
            rooms.clear()
            for other in watches.values():
                other.frames.clear()
        if (
            len(watch.frames) == _FRAMES
            and number not in rooms
            and (room := watch.room()) is not None
        ):
            rooms[number] = room
            due[number] = due[number] if io.is_live else math.inf
        if len(rooms) == len(chosen) or (io.is_live and frame.t - start > PATIENCE_SECONDS):
            break
        done = sum(len(one.frames) for one in watches.values()) / (_FRAMES * len(chosen))
        io.show(Guide(_LEAVE, "Nobody may be in any sensor's view", done))
    # First those that saw someone, for they hold up the others.
    for number in sorted(chosen, key=lambda one: one in watches and watches[one].intruder is None):
        if number not in rooms:
            rooms[number] = _short_of_frames(site.sensors[number], watches.get(number))
    return rooms


def _short_of_frames(sensor: Sensor, watch: _Watch | None) -> Depth:
    if not watch:
        raise UserError(f"no frame of sensor {sensor.name} could be read. Record again.")
    if len(watch.frames) < _FEWEST_RECORDED and len(watch.heads):  # too few to show movement
        watch.intruder = np.array(watch.heads[["x", "y"]][0].tolist())
    while watch.frames and (watch.intruder is None or len(watch.frames) >= _FEWEST_RECORDED):
        if (room := watch.room()) is not None:
            return room
    assert watch.intruder is not None
    raise UserError(
        f"someone is in view of sensor {sensor.name}, near ({watch.intruder[0]:.1f}, "
        f"{watch.intruder[1]:.1f}). Clear the room and try again. If that is a thing, or a place "
        "where people pass, cover it with a [[masks]] table in the site file."
    )


def _with_rooms(site: CalibratedSite, rooms: Mapping[int, Depth]) -> Calibration:
    assert site.folder
    entries = {}
    for number, room in rooms.items():
        sensor = site.sensors[number]
        floor, known = find_floor(room, sensor), site.measured(sensor)
        if not floor:
            require_millimetres(Camera.of(sensor, room.shape[:2]), room, f"sensor {sensor.name}")
        elif abs(floor.sensor.position[2] - sensor.position[2]) > _HEIGHT_DOUBT:
            raise UserError(
                f"the floor lies {floor.sensor.position[2]:.2f} m below sensor {sensor.name}, "
                f"not about {sensor.position[2]:.2f} m. Clear its view, or correct its height in "
                "the site file and run `tagfloor setup --afresh`."
            )
        changes: dict[str, object] = {
            "background": store_background(site.folder, room),
            "floor_error_cm": round(100 * floor.roughness, 1) if floor else None,
        }
        if floor and not (known.is_levelled and shift_between(sensor, floor.sensor) < _UNMOVED):
            sensor, changes = floor.sensor, {**changes, "is_levelled": True, "is_aligned": False}
        entries[sensor.name] = entry(site, sensor, **changes)
    is_alone = len(site.sensors) == 1  # so no later step can put it back where it was
    has_moved = any(one.pose != site.measured(site.sensors[0]).pose for one in entries.values())
    return revised(site, entries, is_picture_lost=is_alone and has_moved)
