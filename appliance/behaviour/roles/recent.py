"""What the models remember of each player's last half second."""

import numpy as np

from appliance.behaviour.roles.ticks import Ticks, Values
from native.roles_motion import PAST, running_median, velocities

FRAME_SECONDS = 0.05  # the tag paper's
MEDIAN_SECONDS = 0.35  # its 7 frames (section 6.2)
MEDIAN_DELAY = (MEDIAN_SECONDS - FRAME_SECONDS) / 2  # from the middle frame to the last


class Velocities:
    def __init__(self, slots: int, *spans: float) -> None:
        self._pasts, self._spans = np.zeros(slots, PAST), np.array(spans)

    def advance(self, ticks: Ticks) -> Values:
        """For each row and span, the velocity over that many seconds."""
        return velocities(self._pasts, *ticks, self._spans)


class Median:
    def __init__(self, slots: int) -> None:
        self._pasts = np.zeros(slots, PAST)

    def advance(self, ticks: Ticks, values: Values) -> Values:
        span = MEDIAN_SECONDS - FRAME_SECONDS / 2
        return running_median(self._pasts, ticks.times, ticks.starts, ticks.slot, values, span)


def centred(ticks: Ticks, medians: Values) -> Values:
    """Each running median, moved back to the middle of its window."""
    t, moved = ticks.times[ticks.tick], np.empty_like(medians)
    for rows in ticks.slot_rows():
        later = np.searchsorted(t[rows], t[rows] + MEDIAN_DELAY + FRAME_SECONDS / 4) - 1
        moved[rows] = medians[rows[later]]
    return moved
