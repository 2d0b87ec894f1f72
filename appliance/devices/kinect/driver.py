"""Finding a Kinect v1 by its serial, and passing on its sound frames."""

import os
import sys
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from multiprocessing.connection import Connection
from time import monotonic

import numpy as np

from appliance.devices.driver import CaptureFailure, Report, SensorCause
from appliance.devices.mailbox import Address, Sender
from appliance.faults.table import FaultError
from appliance.model.errors import UserError
from appliance.model.sensors import KINECT_V1
from native.kinect.disparity import DepthTable
from native.kinect.freenect import NO_SERIAL, Codes, Freenect, FreenectError, load_library

_FIRST_FRAME_SECONDS, _NEXT_FRAME_SECONDS = 3.0, 1.5
TICKS_A_FRAME = round(60e6 * KINECT_V1.period)  # of the camera's clock

_REPORT_SECONDS = 0.25
_EMPTY_SHARE = 0.99
_MOST_MISSING = 12  # of a frame's 242 packets. Each leaves two rows blank


def capture(serial: str | None, address: Address, supervisor: Connection) -> None:
    # fakenect prints, and standard output is for the command's results.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    # A fault is sent before the camera is closed, since closing can hang.
    with suppress(BrokenPipeError), ExitStack() as stack:
        supervisor.send(Report())
        try:
            usb = stack.enter_context(closing(Freenect()))
            open_camera(usb, serial, lambda seconds: supervisor.send(Report(delay=seconds)))
            _stream(usb, Sender(address), supervisor)
        except FreenectError as error:
            supervisor.send(CaptureFailure("open_failed", str(error)))
        except CaptureFailure as fault:
            supervisor.send(fault)


def _stream(usb: Freenect, sender: Sender, supervisor: Connection) -> None:
    millimetres, focal = usb.optics()
    sender.describe(focal, KINECT_V1.centre)
    validator = _FrameValidator(millimetres, sender)
    usb.start(validator.take)
    started, report_at = monotonic(), 0.0
    while usb.pump():
        if (now := monotonic()) < report_at:
            continue
        report_at = now + _REPORT_SECONDS
        supervisor.send(validator.report())
        if now > (validator.next_due or started + _FIRST_FRAME_SECONDS):
            is_refused = "submit" in usb.complaint
            raise CaptureFailure("refused" if is_refused else validator.trouble, usb.complaint)
    supervisor.send(validator.report())
    raise CaptureFailure("unplugged")


class _FrameValidator:
    """Passes on sound frames only, so that a sick sensor never shows an empty or a still room."""

    def __init__(self, millimetres: DepthTable, sender: Sender) -> None:
        self._millimetres, self._sender = millimetres, sender
        self._depth, self._previous = np.zeros((2, *KINECT_V1.shape), np.uint16)
        self._ticks: int | None = None
        self._sent = self._lost = 0
        self._invalid_share: float | None = None
        self.next_due: float | None = None
        self.trouble: SensorCause = "no_frames"  # why none was sent since the last sound one

    def take(self, codes: Codes, ticks: int, missing: int) -> None:
        arrived = monotonic()
        if self._ticks is not None:
            self._lost += max(round((ticks - self._ticks) % 2**32 / TICKS_A_FRAME) - 1, 0)
        self._ticks = ticks
        if flaw := self._convert(codes) if missing <= _MOST_MISSING else "damaged":
            self._lost += 1
            self.trouble = flaw
        else:
            self._sender.send(arrived, self._depth)
            self._sent += 1
            self.next_due, self.trouble = arrived + _NEXT_FRAME_SECONDS, "no_frames"

    def report(self) -> Report:
        report = Report(self._sent, self._lost, self._invalid_share)
        self._sent = self._lost = 0
        return report

    def _convert(self, codes: Codes) -> SensorCause | None:
        """Returns what is wrong with the frame."""
        self._depth, self._previous = self._previous, self._depth
        self._millimetres.take(codes, out=self._depth, mode="wrap")  # the quickest mode
        samples = self._depth[::8, ::8]
        self._invalid_share = round(1 - int(np.count_nonzero(samples)) / samples.size, 4)
        if self._invalid_share >= _EMPTY_SHARE:
            return "empty"
        # Noise makes every true frame differ, nearly always in its middle row already.
        middle = len(codes) // 2
        if all(np.array_equal(self._depth[rows], self._previous[rows]) for rows in (middle, ...)):
            return "frozen"
        return None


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


def attached_serials() -> list[str | None]:
    """An entry for each camera, None where its serial is unknown."""
    require_library()
    try:
        with closing(Freenect()) as usb:
            return [None if one == NO_SERIAL else one for one in sorted(usb.serials())]
    except FreenectError as error:
        raise UserError(f"USB is out of reach: {error}. Check access to /dev/bus/usb.") from None


def require_library() -> None:
    try:
        load_library()
    except OSError as error:
        raise FaultError("library-missing", str(error)) from None


def _found(serials: list[str]) -> str:
    return f"found {', '.join(serials) or 'no Kinect'}".replace(NO_SERIAL, "one unreadable")
