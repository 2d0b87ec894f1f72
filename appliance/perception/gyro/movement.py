"""How tracks and worn sensors moved over one step, in arrays with a fixed place for each."""

from collections.abc import Sequence

import numpy as np

from appliance.model.headings import MOST_SENSORS, SILENT_SECONDS, HeadingSample
from appliance.model.tracks import Track
from native.arrays import Floats

STEP_SECONDS = 0.2  # long enough for a turn to show above the tracker's noise
PLACES = 32  # tracks beyond this wait for a place, and keep their ids meanwhile

_STANDING, _STRIDING, _RUNNING = 0.35, 1.0, 2.2  # m/s
_AGILITY = 10.0  # a runner's chest lags their path by one over this, in seconds
_FRESH_SECONDS = 0.12

_SWAP_CHANCE = 0.006  # in a step, for two heads side by side
_SIDE_BY_SIDE, _APART = 0.55, 0.85  # metres
_UNSEEN_SLACK = 0.4  # metres, for each track whose position is a guess
_HANDING_REACH, _HANDING_SPEED, _HANDING_SECONDS = 1.0, 0.7, 5.0

_PAIRS = np.triu(np.ones((PLACES, PLACES)), 1)


def wrapped(angles: Floats) -> Floats:
    return (angles + np.pi) % (2 * np.pi) - np.pi


class TrackMotion:
    """Which way each track's body should face, going by its path."""

    def __init__(self) -> None:
        self.places: dict[int, int] = {}  # by the tracker's id
        self.positions = np.full(PLACES, np.nan, complex)
        self.speeds, self.measured = np.zeros(PLACES), np.zeros(PLACES, bool)
        self.course = np.zeros(PLACES)
        self.turn, self.last_turn = np.zeros(PLACES), np.zeros(PLACES)
        self.pace = np.zeros(PLACES)  # 0 standing, 1 striding
        self._turned, self._t = np.zeros(PLACES), -np.inf

    def seat(self, tracks: Sequence[Track]) -> list[int]:
        """Give new tracks a place. Returns the places of those that have ended."""
        present = {track.id for track in tracks}
        if present == self.places.keys():
            return []
        free = set(range(PLACES)).difference(self.places.values())
        ended = [self.places.pop(number) for number in self.places.keys() - present]
        self.places.update(zip(sorted(present - self.places.keys()), sorted(free), strict=False))
        return ended

    def follow(self, t: float, tracks: Sequence[Track]) -> None:
        """A body comes round to its direction of travel, the sooner the faster it goes."""
        velocities = np.zeros(PLACES, complex)
        self.positions, self.measured = np.full(PLACES, np.nan, complex), np.zeros(PLACES, bool)
        for track in tracks:
            if (place := self.places.get(track.id)) is not None:
                self.positions[place] = complex(track.x, track.y)
                velocities[place] = complex(track.vx, track.vy)
                self.measured[place] = track.measured
        self.speeds = np.abs(velocities)
        elapsed, self._t = min(t - self._t, STEP_SECONDS), t
        rates = self.measured * np.interp(self.speeds, (_STANDING, _RUNNING), (0.0, _AGILITY))
        ahead = wrapped(np.angle(velocities) - self.course - self._turned)
        self._turned += np.minimum(rates * elapsed, 1.0) * ahead

    def step(self) -> None:
        self.pace = self.measured * np.interp(self.speeds, (_STANDING, _STRIDING), (0.0, 1.0))
        self.last_turn, self.turn, self._turned = self.turn, self._turned, np.zeros(PLACES)
        self.course = wrapped(self.course + self.turn)


class WornHeadings:
    """Each sensor's heading."""

    def __init__(self) -> None:
        self.heading = np.zeros(MOST_SENSORS)
        self.turn, self.last_turn = np.zeros(MOST_SENSORS), np.zeros(MOST_SENSORS)
        self.fresh = np.zeros(MOST_SENSORS, bool)
        self.followed = np.zeros(MOST_SENSORS, bool)  # fresh at both ends of the step
        self.silent = np.ones(MOST_SENSORS, bool)
        self._newest, self._heard_at = np.zeros(MOST_SENSORS), np.full(MOST_SENSORS, -np.inf)
        self._was_silent = np.zeros(MOST_SENSORS, bool)

    def hear(self, samples: Sequence[HeadingSample]) -> None:
        for sensor, t, heading in samples:
            if t - self._heard_at[sensor] >= SILENT_SECONDS:
                self._was_silent[sensor] = True
            self._newest[sensor], self._heard_at[sensor] = heading, t

    def step(self, t: float) -> None:
        ages = t - self._heard_at
        self.silent = self._was_silent | (ages >= SILENT_SECONDS)
        self._was_silent[:] = False
        fresh = ages < _FRESH_SECONDS
        self.followed, self.fresh = fresh & self.fresh, fresh
        self.last_turn = self.turn
        self.turn = self.followed * wrapped(self._newest - self.heading)
        self.heading = self._newest.copy()


class CloseEncounters:
    def __init__(self) -> None:
        self.swap_chances = np.zeros((PLACES, PLACES))  # each pair once
        self.apart_at = np.zeros((PLACES, PLACES))
        self.could_hand_over = np.zeros(PLACES, bool)  # by someone long enough to pass a strap
        self._lingered = np.zeros(PLACES)
        self._before = np.full(PLACES, np.nan, complex)

    def step(self, t: float, courses: TrackMotion) -> None:
        # Runners pass each other within a step, so its middle counts as well as its end.
        positions = courses.positions
        middles, self._before = (positions + self._before) / 2, positions
        gaps = np.abs(positions[:, None] - positions)
        slack = _UNSEEN_SLACK * ~courses.measured
        least = np.fmin(gaps, np.abs(middles[:, None] - middles)) - slack[:, None] - slack
        nearness = np.fmin(np.fmax((_APART - least) / (_APART - _SIDE_BY_SIDE), 0.0), 1.0)
        self.swap_chances = _SWAP_CHANCE * _PAIRS * nearness
        self.apart_at[nearness == 0] = t
        is_slow = courses.speeds < _HANDING_SPEED
        has_company = ((gaps < _HANDING_REACH) & is_slow).sum(axis=1) > 1
        # One wild velocity must not restart the count.
        lingered = self._lingered + STEP_SECONDS * np.where(is_slow & has_company, 1, -2)
        self._lingered = np.clip(lingered, 0.0, _HANDING_SECONDS)
        self.could_hand_over = lingered >= _HANDING_SECONDS
