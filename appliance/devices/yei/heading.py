"""Which way a chest faces, from the orientation of a sensor that lies flat against it."""

import math

from appliance.devices.yei.protocol import Quaternion

AXES = b"\x00"  # the default: left-handed, with Y out of the button face, and up in the room

_LEAST_LEVEL = math.cos(math.radians(80))


def chest_heading(orientation: Quaternion) -> float | None:
    """Radians counter-clockwise from above. None for a sensor that faces the floor or the ceiling.

    It follows the axis out of the chest, which no turn of the sensor in its strap changes.
    """
    x, y, z, w = orientation
    right, forward = 2 * (x * y - w * z), 2 * (y * z + w * x)
    return math.atan2(-right, forward) if math.hypot(right, forward) > _LEAST_LEVEL else None
