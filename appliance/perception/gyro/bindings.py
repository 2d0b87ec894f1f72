"""Which track each sensor belongs to, and its offset to the room, found from movement alone."""

import math

import numpy as np

from appliance.model.headings import MOST_SENSORS
from appliance.perception.gyro.movement import PLACES, STEP_SECONDS, TrackMotion, WornHeadings
from native.arrays import Flags, Floats, Indices

NOBODY = -1

_KEPT = math.exp(-STEP_SECONDS / 40.0)  # the memory in seconds, which lets offsets follow drift
# Steadiness is in seconds. A stranger's averages under 1; the wearer's grows as they move.
_BIND, _KEEP, _LEAD = 5.0, 2.0, 1.5


class Bindings:
    """A sensor is bound to the one track whose course keeps a steady angle to its heading."""

    def __init__(self) -> None:
        self.places = np.full(MOST_SENSORS, NOBODY)
        self._angles = np.zeros((MOST_SENSORS, PLACES), complex)  # summed as unit vectors
        self._seconds = np.zeros((MOST_SENSORS, PLACES))

    def offsets(self, sensors: Indices) -> Floats:
        """What to add to these bound sensors' headings."""
        offsets: Floats = np.angle(self._angles[sensors, self.places[sensors]])
        return offsets

    def learn(self, chests: WornHeadings, courses: TrackMotion) -> Flags:
        """Bind the sensors that have found their track. Returns those that have lost theirs."""
        worn = STEP_SECONDS * chests.fresh * np.exp(-1j * chests.heading)
        angles = worn[:, None] * (courses.pace * np.exp(1j * courses.course))
        self._angles = _KEPT * self._angles + angles
        self._seconds = _KEPT * self._seconds + np.abs(angles)
        steadiness = np.abs(self._angles) ** 2 / (self._seconds + 1e-9)
        is_bound = self.places != NOBODY
        for sensor in np.flatnonzero(~is_bound & (steadiness.max(axis=1) > _BIND)):
            place = steadiness[sensor].argmax()
            rivals = np.concatenate((steadiness[sensor], steadiness[:, place]))
            is_clear = np.count_nonzero(_LEAD * rivals > steadiness[sensor, place]) == 2  # itself
            if is_clear and place not in self.places:
                self.places[sensor] = place
        lost: Flags = is_bound & (steadiness[range(MOST_SENSORS), self.places] < _KEEP)
        return lost

    def forget_sensors(self, sensors: Flags) -> None:
        self.places[sensors] = NOBODY
        self._angles[sensors] = self._seconds[sensors] = 0

    def forget_place(self, place: int) -> None:
        self._angles[:, place] = self._seconds[:, place] = 0

    def swap(self, one: int, other: int) -> None:
        at_one, at_other = self.places == one, self.places == other
        self.places[at_one], self.places[at_other] = other, one
        for sums in (self._angles, self._seconds):
            sums[:, [one, other]] = sums[:, [other, one]]
