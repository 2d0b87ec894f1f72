"""The dongle's table of sensors, and a look at each sensor in it."""

from typing import NamedTuple

from appliance.devices.yei.dongle import Dongle
from appliance.devices.yei.heading import AXES, chest_heading
from appliance.devices.yei.protocol import SLOTS, Opcode, read
from appliance.model.errors import UserError
from appliance.model.headings import MOST_SENSORS

_NOBODY = "00000000"


class SensorReading(NamedTuple):
    battery: int
    heading: float | None


def pair(dongle: Dongle, serial: str) -> int:
    """Returns the sensor's number, which stays the same if it was paired already."""
    paired = dongle.paired()
    if (sensor := _number(paired, serial)) is not None:
        return sensor
    free = set(range(MOST_SENSORS)) - paired.keys()
    if not free:
        raise UserError(f"the dongle holds {MOST_SENSORS} sensors, its limit. Unpair one first.")
    _store(dongle, min(free), serial)
    return min(free)


def unpair(dongle: Dongle, serial: str) -> int:
    sensor = _number(dongle.paired(), serial)
    if sensor is None:
        raise UserError(f"{serial} is not paired. `tagfloor gyro list` shows those that are.")
    _store(dongle, sensor, _NOBODY)
    return sensor


def read_sensor(dongle: Dongle, sensor: int) -> SensorReading | None:
    """None if the sensor does not answer."""
    if dongle.tell(sensor, {Opcode.SET_AXES: AXES, Opcode.SET_SLOTS: SLOTS}) and (
        reading := read(dongle.ask(sensor, Opcode.POLL) or b"")
    ):
        return SensorReading(reading.battery, chest_heading(reading.orientation))
    return None


def radio(dongle: Dongle) -> dict[str, int]:
    """What a sensor has to share with the dongle."""
    settings = {"channel": Opcode.CHANNEL, "pan_id": Opcode.PAN_ID}
    return {name: int.from_bytes(dongle.demand(command)) for name, command in settings.items()}


def _number(paired: dict[int, str], serial: str) -> int | None:
    return next((sensor for sensor in paired if paired[sensor] == serial), None)


def _store(dongle: Dongle, sensor: int, serial: str) -> None:
    dongle.demand(Opcode.SET_PAIRED, bytes([sensor]) + bytes.fromhex(serial))
    dongle.demand(Opcode.SAVE_WIRELESS)
    if dongle.paired().get(sensor, _NOBODY) != serial:
        raise UserError("the dongle did not keep the change. Replug it, and try again.")
