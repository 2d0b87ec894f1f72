"""How well each track's path explains each sensor's latest turn.

A chest's angle to its travel is wide and lasts for a second or so, which makes the angle itself
slow evidence. The turns are quick evidence, and each step's is nearly independent of the last.
How closely chests follow their paths is learned from the players, not assumed.
"""

import math

import numpy as np

from appliance.perception.gyro.movement import TrackMotion, WornHeadings, wrapped
from native.arrays import Flags, Floats, Indices

# A turn is a weighted sum of: the track's turn, its turn before, the pull towards its course when
# striding and when standing, and the sensor's own turn before.
_FIRST_WEIGHTS = np.array([0.4, 0.1, 0.15, 0.0, 0.0])
_FIRST_VARIANCE, _LEAST_VARIANCE = 0.6**2, 0.2**2  # of what is left, in radians squared
_FIRST_STEPS = 30.0  # how many steps of evidence those first guesses count for
_KEPT = math.exp(-1 / 1500)  # five minutes of steps
_TAILS = 8.0  # Student's degrees of freedom, so that one spin on the spot proves little
_MOST_EVIDENCE = 2.5  # from one step, since a shove moves a body in ways that no model foresees
_SLOPPINESS = 0.5  # the share of a track's turn by which the chest's may differ
# Against the angle to the course. Facing backwards, a chest may come round either way.
_PULL = (-math.pi, -2.2, 2.2, math.pi), (0.0, -2.2, 2.2, 0.0)


class Turning:
    def __init__(self) -> None:
        self._prior = _FIRST_STEPS * 0.3 * np.eye(len(_FIRST_WEIGHTS))
        self._products = np.zeros_like(self._prior)
        self._targets = np.zeros_like(_FIRST_WEIGHTS)
        self._squares = self._steps = 0.0
        self._weights = _FIRST_WEIGHTS

    def evidence(
        self,
        chests: WornHeadings,
        courses: TrackMotion,
        sensors: Indices,
        offsets: Floats,
        places: Indices,
        trusted: Flags,
    ) -> Floats:
        """For these sensors and every place, the log likelihood ratio against no track at all.

        The trusted sensors, taken to be at their `places`, then teach the model.
        """
        turns, followed = chests.turn[sensors], chests.followed[sensors]
        ahead = courses.course - (chests.heading[sensors] + offsets - turns)[:, None]
        pull = np.interp(wrapped(ahead), *_PULL)
        causes = np.empty((*ahead.shape, len(self._weights)))
        causes[..., 0], causes[..., 1] = courses.turn, courses.last_turn
        causes[..., 2], causes[..., 3] = courses.pace * pull, (1 - courses.pace) * pull
        causes[..., 4] = chests.last_turn[sensors, None]
        misses = wrapped(turns[:, None] - causes @ self._weights)
        unaided = turns - self._weights[4] * chests.last_turn[sensors]
        variance = (self._squares + _FIRST_STEPS * _FIRST_VARIANCE) / (self._steps + _FIRST_STEPS)
        spread = (_TAILS - 2) * max(variance, _LEAST_VARIANCE)
        turning = courses.turn**2 + courses.last_turn**2 / 2
        widening = 1 + _TAILS * _SLOPPINESS**2 * turning / spread
        misses /= np.sqrt(widening)
        ratios = (spread + unaided[:, None] ** 2) / (spread + misses**2)
        evidence: Floats = ((_TAILS + 1) * np.log(ratios) - np.log(widening)) / 2
        rows = np.flatnonzero(trusted & followed & courses.measured[places])
        self._learn(causes[rows, places[rows]], turns[rows], misses[rows, places[rows]])
        return followed[:, None] * np.clip(evidence, -_MOST_EVIDENCE, _MOST_EVIDENCE)

    def _learn(self, causes: Floats, turns: Floats, misses: Floats) -> None:
        self._products = _KEPT * self._products + causes.T @ causes
        self._targets = _KEPT * self._targets + turns @ causes
        self._squares = _KEPT * self._squares + float(misses @ misses)
        self._steps = _KEPT * self._steps + len(misses)
        self._weights = np.linalg.solve(
            self._products + self._prior, self._targets + self._prior @ _FIRST_WEIGHTS
        )
