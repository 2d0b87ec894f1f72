"""Finding a Kinect by its serial: the right camera or none."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import TYPE_CHECKING

from appliance.devices.driver import CaptureFailure
from appliance.faults.table import FaultError
from appliance.model.errors import UserError
from native.kinect.freenect import NO_SERIAL, Freenect, FreenectError, load_library

if TYPE_CHECKING:  # capture processes start sooner without pydantic
    from appliance.site.schema import Sensor


_BLANK_SECONDS = 15.0


def open_camera(usb: Freenect, serial: str | None, on_wait: Callable[[float], None]) -> None:
    """Without a serial, there must be only one. `on_wait` is as for `Freenect.serials`."""
    if usb.is_replay:
        usb.open(0)
        return
    before = usb.serials(on_wait)
    matches = [
        place for place, one in enumerate(before) if not serial or serial == one != NO_SERIAL
    ]
    if not matches:
        raise CaptureFailure("unreadable" if NO_SERIAL in before else "absent", _found(before))
    if len(matches) > 1:
        raise CaptureFailure("ambiguous", _found(before))
    (place,) = matches
    usb.open(place)
    after = usb.serials(on_wait)
    # Opening a 1473 resets its audio device, which holds its serial, so that may go blank.
    expected = before[place] if before[place] in after else NO_SERIAL
    if len(after) != len(before) or after[place] != expected:
        raise CaptureFailure("open_failed", "the Kinects on USB changed meanwhile")


def attached_serials() -> list[str | None]:
    """An entry for each camera, None where its serial is unknown."""
    require_library()
    try:
        with closing(Freenect()) as usb:
            return [None if one == NO_SERIAL else one for one in sorted(usb.serials())]
    except FreenectError as error:
        raise UserError(f"USB is out of reach: {error}. Check access to /dev/bus/usb.") from None


def wait_for_serials(list_serials: Callable[[], list[str | None]]) -> list[str | None]:
    """Waits for blank ones. Later models lose their serial for about 10 s after each open."""
    deadline = time.monotonic() + _BLANK_SECONDS
    while None in (serials := list_serials()) and time.monotonic() < deadline:
        time.sleep(0.5)
    return serials


def require_library() -> None:
    try:
        load_library()
    except OSError as error:
        raise FaultError("library-missing", str(error)) from None


def require_serials(
    sensors: "Sequence[Sensor]", on_usb: Callable[[], Sequence[str | None]]
) -> None:
    lacking = [sensor.name for sensor in sensors if sensor.serial is None]
    if lacking and len(sensors) > 1:
        found = ", ".join(serial or "one unreadable" for serial in on_usb()) or "none"
        raise FaultError(
            "not-named", f"the site gives no serial for {', '.join(lacking)}. On USB now: {found}"
        )


def _found(serials: list[str]) -> str:
    return f"found {', '.join(serials) or 'no Kinect'}".replace(NO_SERIAL, "one unreadable")
