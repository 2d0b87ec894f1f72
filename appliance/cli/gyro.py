"""`tagfloor gyro`."""

import json
import math
import re
from pathlib import Path
from typing import Any

import click

from appliance.cli.options import UNCHECKED_FILE, json_option
from appliance.cli.output import tell

_UNHEARD = "Switch it on, and check that it is on channel {channel} with PAN id {pan_id}."


def _serial(context: click.Context, parameter: click.Parameter, text: str) -> str:
    digits = text.upper().removeprefix("0X")
    if not re.fullmatch("[0-9A-F]{8}", digits) or not int(digits, 16):
        raise click.BadParameter(f"{text!r} is not eight hexadecimal digits, such as 12000A02.")
    return digits


_serial_argument = click.argument("serial", callback=_serial)
_port_option = click.option(
    "--port", type=UNCHECKED_FILE, help="The dongle's serial port.  [default: found by its USB id]"
)


@click.group(epilog="Example: tagfloor gyro list")
def gyro() -> None:
    """List and pair the worn gyroscopes. Stop the engine first, since it holds their dongle."""


@gyro.command("list", epilog="Example: tagfloor gyro list --json")
@_port_option
@json_option
def list_sensors(port: Path | None, as_json: bool) -> None:
    """Show each paired sensor, with its battery and its heading."""
    from appliance.devices.yei import pairing
    from appliance.devices.yei.dongle import connected

    with connected(port) as dongle:
        radio = pairing.radio(dongle)
        sensors = []
        for sensor, serial in dongle.paired().items():
            reading = pairing.read_sensor(dongle, sensor)
            battery, heading = reading or (None, None)
            degrees = None if heading is None else round(math.degrees(heading)) % 360
            state = {"heard": reading is not None, "battery": battery, "heading_degrees": degrees}
            sensors.append({"sensor": sensor, "serial": serial, **state})
    if as_json:
        click.echo(json.dumps({**radio, "sensors": sensors}, indent=2))
    elif sensors:
        click.echo("\n".join(_line(one, radio) for one in sensors))
    else:
        tell("No sensor is paired. Add one with `tagfloor gyro pair SERIAL`.")


def _line(sensor: dict[str, Any], radio: dict[str, int]) -> str:
    state = f"not heard. {_UNHEARD}"
    if sensor["heard"]:
        is_flat = sensor["heading_degrees"] is None
        heading = "lying flat" if is_flat else "heading {heading_degrees}°"
        state = "battery {battery} %, " + heading
    return ("{sensor:2}  {serial}  " + state).format(**sensor, **radio)


@gyro.command(epilog="Example: tagfloor gyro pair 12000A02")
@_serial_argument
@_port_option
def pair(serial: str, port: Path | None) -> None:
    """Add the sensor with this serial number to the dongle, which remembers it."""
    from appliance.devices.yei import pairing
    from appliance.devices.yei.dongle import connected

    with connected(port) as dongle:
        sensor = pairing.pair(dongle, serial)
        click.echo(f"{serial} is paired as sensor {sensor}.")
        if not pairing.read_sensor(dongle, sensor):
            tell(f"It does not answer yet. {_UNHEARD.format(**pairing.radio(dongle))}")


@gyro.command(epilog="Example: tagfloor gyro unpair 12000A02")
@_serial_argument
@_port_option
def unpair(serial: str, port: Path | None) -> None:
    """Remove the sensor with this serial number from the dongle."""
    from appliance.devices.yei import pairing
    from appliance.devices.yei.dongle import connected

    with connected(port) as dongle:
        click.echo(f"{serial} is no longer sensor {pairing.unpair(dongle, serial)}.")
