"""A recording played in real time, as if its sensors were live."""

import sys
from collections.abc import Sequence

from appliance.clock import MonotonicClock
from appliance.devices.mailbox import Address, Sender
from appliance.frames import KINECT_PERIOD
from appliance.storage.recording import Recording

_TOO_LATE_SECONDS = 0.1


def play(recording: Recording, addresses: Sequence[Address], loop: bool) -> None:
    clock, senders = MonotonicClock(), [Sender(address) for address in addresses]
    shift = clock.now() - recording.start
    reported: set[str] = set()

    def report_once(damage: str) -> None:
        if damage not in reported:
            reported.add(damage)
            print(f"Skipped a frame: {damage}", file=sys.stderr)

    def is_in_time(t: float) -> bool:
        return t + shift > clock.now() - _TOO_LATE_SECONDS

    while True:
        for sensor, t, depth in recording.frames(report_once, is_in_time):
            clock.sleep_until(t + shift)
            senders[sensor].send(t + shift, depth)
        shift += recording.end - recording.start + KINECT_PERIOD
        clock.sleep_until(recording.start + shift)
        if not loop:
            return
