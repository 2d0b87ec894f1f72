"""What the models remember of each player's last half second."""

import numpy as np

from appliance.behaviour.roles.ticks import Ticks
from native.arrays import Floats, Indices
from native.roles.motion import PAST, running_median, velocities

FRAME_SECONDS = 0.05  # the tag paper's
MEDIAN_SECONDS = 0.35  # its 7 frames (section 6.2)
MEDIAN_DELAY = (MEDIAN_SECONDS - FRAME_SECONDS) / 2  # from the middle frame to the last


class Velocities:
    def __init__(self, slots: int, *spans: float) -> None:
        self._pasts, self._spans = np.zeros(slots, PAST), np.array(spans)

    def advance(self, ticks: Ticks) -> Floats:
        """For each row and span, the velocity over that many seconds."""
        return velocities(self._pasts, *ticks, self._spans)


class Median:
    def __init__(self, slots: int) -> None:
        self._pasts = np.zeros(slots, PAST)

    def advance(self, ticks: Ticks, values: Floats) -> Floats:
        span = MEDIAN_SECONDS - FRAME_SECONDS / 2
        return running_median(self._pasts, ticks.times, ticks.starts, ticks.slot, values, span)


def centring(ticks: Ticks) -> Indices:
    """For each row, the later one whose running median has it in the middle of its window."""
    t, later = ticks.times[ticks.tick], np.empty(len(ticks.slot), np.intp)
    for rows in ticks.slot_rows():
        ends = t[rows] + MEDIAN_DELAY + FRAME_SECONDS / 4
        later[rows] = rows[np.searchsorted(t[rows], ends) - 1]
    return later
