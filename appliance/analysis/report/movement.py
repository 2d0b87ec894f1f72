"""How taggers and runners move: the counts behind section 3 of the tag paper."""

import numpy as np
from numpy.typing import NDArray

from appliance.behaviour.roles.paper import SLOWEST, Bounds
from appliance.behaviour.roles.recent import FRAME_SECONDS, Velocities
from appliance.behaviour.roles.ticks import Ticks
from appliance.model.clips import RUNNER, TAGGER
from native.arrays import Complexes, Floats

CELLS = 60  # along each side of the field

_PAIRS_AT_ONCE = 200_000


class Histogram:
    """A histogram for runners and one for taggers. Values over `top` count only in the mean."""

    def __init__(self, step: float, top: float) -> None:
        self.step, self._bins = step, round(top / step)
        self._counts, self._sums = np.zeros((2, self._bins + 1)), np.zeros(2)

    def add(self, role: int, values: Floats) -> None:
        bins = np.minimum(values / self.step, self._bins).astype(int)
        self._counts[role] += np.bincount(bins, minlength=self._bins + 1)
        self._sums[role] += values.sum()

    @property
    def edges(self) -> Floats:
        return self.step * np.arange(self._bins + 1.0)

    def shares(self, role: int) -> Floats:
        return np.asarray(self._counts[role, :-1] / max(self._counts[role].sum(), 1))

    def mean(self, role: int) -> float | None:
        count = self._counts[role].sum()
        return float(self._sums[role] / count) if count else None


class Movement:
    def __init__(self) -> None:
        self.occupancy = np.zeros((2, CELLS, CELLS))  # by role, y and x
        self.speed = Histogram(0.2, 20)
        self.to_all, self.to_nearest = Histogram(0.2, 40), Histogram(0.2, 40)
        self.direction = Histogram(10, 360)  # a tagger's to each runner, and the reverse

    def add(self, ticks: Ticks, role: NDArray[np.int8], bounds: Bounds) -> None:
        velocities = Velocities(int(ticks.slot.max()) + 1, FRAME_SECONDS)
        velocity = velocities.advance(ticks)[:, 0] @ np.array([1, 1j])
        place = (ticks.xy - bounds[2:]) / bounds[:2]
        for one in (RUNNER, TAGGER):
            x, y = place[role == one].T
            self.occupancy[one] += np.histogram2d(y, x, CELLS, [(0, 1), (0, 1)])[0]
            self.speed.add(one, np.abs(velocity[role == one]))
        place, players = ticks.xy @ np.array([1, 1j]), np.diff(ticks.starts)
        for count in np.unique(players[players > 1]):
            firsts = ticks.starts[:-1][players == count]
            for part in np.array_split(firsts, 1 + len(firsts) * count**2 // _PAIRS_AT_ONCE):
                rows = part[:, None] + np.arange(count)
                self._add_pairs(place[rows], velocity[rows], role[rows])

    def _add_pairs(self, place: Complexes, velocity: Complexes, role: NDArray[np.int8]) -> None:
        """Each argument has a row for each tick and a column for each player."""
        offsets = place[:, None, :] - place[:, :, None]
        is_other_runner = (role == RUNNER)[:, None, :] & ~np.eye(role.shape[1], dtype=bool)
        distances = np.where(is_other_runner, np.abs(offsets), np.inf)
        is_moving = np.abs(velocity) >= SLOWEST
        for one, opposite in ((RUNNER, TAGGER), (TAGGER, RUNNER)):
            own = distances[role == one]
            nearest = own.min(axis=1)
            self.to_all.add(one, own[np.isfinite(own)])
            self.to_nearest.add(one, nearest[np.isfinite(nearest)])
            pairs = ((role == one) & is_moving)[:, :, None] & (role == opposite)[:, None, :]
            turns = (velocity[:, :, None] * offsets.conjugate())[pairs]
            self.direction.add(one, np.degrees(np.angle(turns)) % 360)
