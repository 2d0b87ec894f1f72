"""A recording played in real time, as if its sensors were live."""

import math
import multiprocessing
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from ctypes import c_double

from appliance.devices.mailbox import Address, Sender
from appliance.model.headings import HeadingSample
from appliance.storage.recordings.gyro_file import RecordedHeadings
from appliance.storage.recordings.reader import Recording
from appliance.system.clock import MonotonicClock
from appliance.system.workers import Child

_TOO_LATE_SECONDS = 0.1


class Playback:
    """A process that unpacks a recording's frames into the mailboxes, in real time."""

    def __init__(self, recording: Recording, addresses: Sequence[Address], loop: bool) -> None:
        self._folder = recording.folder
        self._headings = RecordedHeadings(self._folder)
        # From the recording's clock to ours, for each pass. Until the first, it never starts.
        self._shift = multiprocessing.RawValue(c_double, math.inf)
        self._passed_shift = math.inf
        self.process = Child(_play, recording, addresses, loop, self._shift)

    def headings(self, t: float) -> list[HeadingSample]:
        if (shift := self._shift.value) != self._passed_shift:
            self._headings, self._passed_shift = RecordedHeadings(self._folder), shift
        return [one._replace(t=one.t + shift) for one in self._headings.until(t - shift)]

    def close(self) -> None:
        self.process.close()


def _play(recording: Recording, addresses: Sequence[Address], loop: bool, shared: c_double) -> None:
    # So that the threads that unpack frames do not cut into a tick. The package's unit forbids it.
    with suppress(PermissionError):
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    clock, senders = MonotonicClock(), [Sender(address) for address in addresses]
    shift = clock.now() - recording.start
    reported: set[str] = set()

    def report_once(damage: str) -> None:
        if damage not in reported:
            reported.add(damage)
            print(f"Skipped a frame: {damage}", file=sys.stderr)

    def is_in_time(_: int, t: float) -> bool:
        return t + shift > clock.now() - _TOO_LATE_SECONDS

    while True:
        shared.value = shift
        for sensor, t, depth in recording.frames(report_once, is_in_time):
            clock.sleep_until(t + shift)
            senders[sensor].send(t + shift, depth)
        shift += recording.end - recording.start + recording.site.sensors[0].sensor_model.period
        clock.sleep_until(recording.start + shift)
        if not loop:
            return
