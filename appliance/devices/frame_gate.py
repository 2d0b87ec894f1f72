"""Only sound frames reach a mailbox, so that a sick sensor never shows an empty or a still room."""

from time import monotonic

import numpy as np

from appliance.devices.driver import Report, SensorCause
from appliance.devices.mailbox import Sender
from appliance.model.frames import Shape

REPORT_SECONDS = 0.25

_FIRST_FRAME_SECONDS, _NEXT_FRAME_SECONDS = 3.0, 1.5
_EMPTY_SHARE = 0.99


class FrameGate:
    """A driver fills `depth` with millimetres, and then calls `offer`."""

    def __init__(self, sender: Sender, shape: Shape) -> None:
        self._sender = sender
        self.depth, self._previous = np.zeros((2, *shape), np.uint16)
        self._sent = self.lost = 0
        self._invalid_share: float | None = None
        self._due = monotonic() + _FIRST_FRAME_SECONDS
        self.trouble: SensorCause = "no_frames"  # why none was sent since the last sound one

    @property
    def is_overdue(self) -> bool:
        return monotonic() > self._due

    def offer(self, arrived: float) -> None:
        if flaw := self._flaw():
            self.refuse(flaw)
        else:
            self._sender.send(arrived, self.depth)
            self._sent += 1
            self._due, self.trouble = arrived + _NEXT_FRAME_SECONDS, "no_frames"
        self.depth, self._previous = self._previous, self.depth

    def refuse(self, flaw: SensorCause) -> None:
        self.lost += 1
        self.trouble = flaw

    def report(self) -> Report:
        report = Report(self._sent, self.lost, self._invalid_share)
        self._sent = self.lost = 0
        return report

    def _flaw(self) -> SensorCause | None:
        samples = self.depth[::8, ::8]
        self._invalid_share = round(1 - int(np.count_nonzero(samples)) / samples.size, 4)
        if self._invalid_share >= _EMPTY_SHARE:
            return "empty"
        # Noise makes every true frame differ, nearly always in its middle row already.
        middle = len(self.depth) // 2
        if all(np.array_equal(self.depth[rows], self._previous[rows]) for rows in (middle, ...)):
            return "frozen"
        return None
