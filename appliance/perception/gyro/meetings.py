"""Which tracks are near each other, since that is where the tracker confuses them."""

import numpy as np

from appliance.perception.gyro.movement import PLACES, STEP_SECONDS, Courses

_SWAP_CHANCE = 0.006  # in a step, for two heads side by side
_SIDE_BY_SIDE, _APART = 0.55, 0.85  # metres
_UNSEEN_SLACK = 0.4  # metres, for each track whose position is a guess
_HANDING_REACH, _HANDING_SPEED, _HANDING_SECONDS = 1.0, 0.7, 5.0

_PAIRS = np.triu(np.ones((PLACES, PLACES)), 1)


class Meetings:
    def __init__(self) -> None:
        self.swap_chances = np.zeros((PLACES, PLACES))  # each pair once
        self.apart_at = np.zeros((PLACES, PLACES))
        self.could_hand_over = np.zeros(PLACES, bool)  # by someone long enough to pass a strap
        self._lingered = np.zeros(PLACES)
        self._before = np.full(PLACES, np.nan, complex)

    def step(self, t: float, courses: Courses) -> None:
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
