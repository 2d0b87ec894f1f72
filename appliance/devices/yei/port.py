"""Finding the dongle's serial port and opening it. No other device's port is ever opened."""

import errno
import termios
from pathlib import Path

from serial import Serial, SerialException
from serial.tools import list_ports

from appliance.faults.table import FaultError, device_code
from appliance.model.headings import DongleCause

USB_ID = (0x2476, 0x1020)

_BAUD = 115_200
_READ_SECONDS = 0.01  # readings are taken in batches this far apart
_WRITE_SECONDS = 1.0
_CAUSES: dict[int | None, DongleCause] = {
    errno.ENOENT: "unplugged",
    errno.EACCES: "no_permission",
    errno.EAGAIN: "in_use",
    errno.EBUSY: "in_use",
    errno.EISDIR: "not_a_dongle",
    None: "not_a_dongle",  # pyserial could not set it up as a terminal
}


class DongleFault(FaultError):
    def __init__(self, cause: DongleCause, port: str | None = None) -> None:
        super().__init__(device_code("gyro", cause), port or "")
        self.cause: DongleCause = cause


def open_port(named: Path | None) -> Serial:
    port = find_port(named)
    try:
        return Serial(
            port, _BAUD, timeout=_READ_SECONDS, write_timeout=_WRITE_SECONDS, exclusive=True
        )
    except SerialException as error:
        raise DongleFault(_CAUSES.get(error.errno, "no_answer"), port) from None
    except (OSError, termios.error):
        raise DongleFault("unplugged", port) from None


def find_port(named: Path | None) -> str:
    try:
        is_dongle = {port.device: (port.vid, port.pid) == USB_ID for port in list_ports.comports()}
    except (OSError, TypeError, ValueError):  # pyserial's, if a device is pulled while it looks
        raise DongleFault("unplugged") from None
    if named:
        if not is_dongle.get(str(named.resolve()), True):
            raise DongleFault("not_a_dongle", str(named))
        return str(named)
    dongles = [port for port in is_dongle if is_dongle[port]]
    if len(dongles) != 1:
        raise DongleFault("several" if dongles else "unplugged")
    return dongles[0]
