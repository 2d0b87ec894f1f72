"""Changing sensors' poses, and saying what a change amounts to."""

import math
from collections.abc import Mapping

import numpy as np

from appliance.perception.coverage import ADULT_HEIGHT
from appliance.site.calibration import CalibratedSite, Calibration, Pose, SensorCalibration
from appliance.site.camera import Camera
from appliance.site.schema import Sensor


def moved(sensor: Sensor, foot: complex, turn: complex) -> Sensor:
    """The sensor above another place, and turned by the angle of `turn`."""
    about_x, about_y, yaw = sensor.rotation
    yaw = math.remainder(yaw + math.degrees(np.angle(turn)), 360)
    position = (float(foot.real), float(foot.imag), sensor.position[2])
    return sensor.model_copy(update={"position": position, "rotation": (about_x, about_y, yaw)})


def foot_of(sensor: Sensor) -> complex:
    return complex(*sensor.position[:2])


def tilt_of(sensor: Sensor) -> float:
    """Degrees from straight down."""
    x, y, z = Camera.of(sensor).axes[:, 2]
    return math.degrees(math.atan2(math.hypot(x, y), -z))


def shift_between(before: Sensor, after: Sensor) -> float:
    """How far the corners of its view have moved at head height, on average."""
    views = [Camera.of(sensor).footprint(ADULT_HEIGHT) for sensor in (before, after)]
    return float(np.linalg.norm(views[0] - views[1], axis=1).mean())


def entry(site: CalibratedSite, sensor: Sensor, **changes: object) -> SensorCalibration:
    """What is known of the sensor, with the pose that it has here."""
    guess = next(one for one in site.planned.sensors if one.name == sensor.name)
    poses = {"pose": Pose.of(sensor), "guess": Pose.of(guess)}
    own = sensor.model_dump(include={"serial", "focal", "centre"})
    return site.measured(sensor).model_copy(update={**own, **poses, **changes})


def revised(
    site: CalibratedSite, entries: Mapping[str, SensorCalibration], is_picture_lost: bool = False
) -> Calibration:
    """The picture was measured by the sensors, so it is lost when they all move."""
    known = site.calibration
    picture = known.picture
    if picture and is_picture_lost:
        picture = picture.model_copy(update={"is_current": False})
    return known.model_copy(update={"sensors": {**known.sensors, **entries}, "picture": picture})
