"""Finding a Kinect v1 by its serial, and passing on its sound frames."""

import os
import sys
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from multiprocessing.connection import Connection
from time import monotonic

from appliance.devices.driver import CameraId, CaptureFailure, Report
from appliance.devices.frame_gate import REPORT_SECONDS, FrameGate
from appliance.devices.mailbox import Address, Sender
from appliance.faults.table import FaultError
from appliance.model.errors import UserError
from appliance.model.sensors import KINECT_V1
from native.kinect.disparity import DepthTable
from native.kinect.freenect import NO_SERIAL, Codes, Freenect, FreenectError, load_library

TICKS_A_FRAME = round(60e6 * KINECT_V1.period)  # of the camera's clock

_MOST_MISSING = 12  # of a frame's 242 packets. Each leaves two rows blank


def capture(camera: CameraId, address: Address, supervisor: Connection) -> None:
    # fakenect prints, and standard output is for the command's results.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    # A fault is sent before the camera is closed, since closing can hang.
    with suppress(BrokenPipeError), ExitStack() as stack:
        supervisor.send(Report())
        try:
            usb = stack.enter_context(closing(Freenect()))
            open_camera(usb, camera.serial, lambda seconds: supervisor.send(Report(delay=seconds)))
            _stream(usb, Sender(address), supervisor)
        except FreenectError as error:
            supervisor.send(CaptureFailure("open_failed", str(error)))
        except CaptureFailure as fault:
            supervisor.send(fault)


def _stream(usb: Freenect, sender: Sender, supervisor: Connection) -> None:
    millimetres, focal = usb.optics()
    sender.describe((focal, focal), KINECT_V1.centre, KINECT_V1.period)
    gate = _CodeGate(millimetres, sender)
    usb.start(gate.take)
    report_at = 0.0
    while usb.pump():
        if (now := monotonic()) < report_at:
            continue
        report_at = now + REPORT_SECONDS
        supervisor.send(gate.report())
        if gate.is_overdue:
            is_refused = "submit" in usb.complaint
            raise CaptureFailure("refused" if is_refused else gate.trouble, usb.complaint)
    supervisor.send(gate.report())
    raise CaptureFailure("unplugged")


class _CodeGate(FrameGate):
    """Takes a Kinect's raw codes."""

    def __init__(self, millimetres: DepthTable, sender: Sender) -> None:
        super().__init__(sender, KINECT_V1.shape)
        self._millimetres = millimetres
        self._ticks: int | None = None

    def take(self, codes: Codes, ticks: int, missing: int) -> None:
        arrived = monotonic()
        if self._ticks is not None:
            self.lost += max(round((ticks - self._ticks) % 2**32 / TICKS_A_FRAME) - 1, 0)
        self._ticks = ticks
        if missing > _MOST_MISSING:
            self.refuse("damaged")
        else:
            self._millimetres.take(codes, out=self.depth, mode="wrap")  # the quickest mode
            self.offer(arrived)


def open_camera(usb: Freenect, serial: str | None, on_wait: Callable[[float], None]) -> None:
    """Opens the Kinect with this serial, or the only one. `on_wait` goes to `usb.serials`."""
    if usb.is_replay:
        usb.open(0)
        return
    before = usb.serials(on_wait)
    matches = [n for n, one in enumerate(before) if not serial or serial == one != NO_SERIAL]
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


def attached() -> list[CameraId]:
    require_library()
    try:
        with closing(Freenect()) as usb:
            serials = sorted(usb.serials())
    except FreenectError as error:
        raise UserError(f"USB is out of reach: {error}. Check access to /dev/bus/usb.") from None
    return [CameraId(KINECT_V1.name, None if one == NO_SERIAL else one) for one in serials]


def require_library() -> None:
    try:
        load_library()
    except OSError as error:
        raise FaultError("library-missing", str(error)) from None


def _found(serials: list[str]) -> str:
    return f"found {', '.join(serials) or 'no Kinect'}".replace(NO_SERIAL, "one unreadable")
