"""A site for cameras that nobody has measured."""

from collections.abc import Sequence
from contextlib import suppress

from appliance.devices.driver import CameraId
from appliance.model.errors import UserError
from appliance.perception.floor import sensor_above_floor
from appliance.site.schema import REFERENCE_SITE, PlayField, Sensor, Site
from native.arrays import Depth

_LONGEST_SIDE = 50.0


def unposed_sensors(cameras: Sequence[CameraId]) -> list[Sensor]:
    """Looking straight down from the reference rig's height."""
    return [
        REFERENCE_SITE.sensors[0].model_copy(
            update={"name": f"{camera.model.partition('-')[0]}-{number}", **camera._asdict()}
        )
        for number, camera in enumerate(cameras, 1)
    ]


def guessed_site(sensors: Sequence[Sensor], pictures: Sequence[Depth | None]) -> Site:
    """The views side by side, each with the height and tilt of the floor in it, if it has one."""
    placed, width, depth = [], 0.0, 1.0
    for sensor, picture in zip(sensors, pictures, strict=True):
        pose = sensor
        if picture is not None:
            with suppress(UserError):
                pose = sensor_above_floor(picture, sensor)
        height = pose.position[2]
        along, across = (
            height * side / sensor.sensor_model.focal[0] for side in sensor.sensor_model.shape
        )
        position = tuple(round(metres, 2) for metres in (width + across / 2, along / 2, height))
        rotation = tuple(round(degrees, 1) for degrees in pose.rotation)
        placed.append(sensor.model_copy(update={"position": position, "rotation": rotation}))
        width, depth = width + across, max(depth, along)
    size = (round(min(width, _LONGEST_SIDE), 2), round(depth, 2))
    return Site(field=PlayField(size=size), sensors=tuple(placed))
