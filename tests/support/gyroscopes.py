"""Gyroscopes worn by a simulated crowd, whose chests do not quite face where they run."""

import math
from typing import NamedTuple

import numpy as np

from appliance.model.headings import MOST_SENSORS, HeadingSample
from appliance.simulation.people import Crowd
from native.arrays import Records

RUNNING = 2.0  # m/s, above which `resultant` holds


class Wear(NamedTuple):
    resultant: float = 0.65  # mean resultant length between worn heading and travel
    correlation: float = 1.0  # seconds over which a twist of the chest lasts
    drift: float = math.radians(3) / 60  # a second; far above the data sheet's, for iron indoors
    loss: float = 0.1  # the share of packets
    loss_seconds: float = 0.15  # how long a run of lost packets lasts


USUAL_WEAR = Wear()


class SimulatedGyroscopes:
    """The person with id n wears sensor n - 1, as far as the sensors go. One reading a call."""

    def __init__(
        self, crowd: Crowd, seed: int, count: int = MOST_SENSORS, wear: Wear = USUAL_WEAR
    ) -> None:
        self._crowd, self._wear, self._count = crowd, wear, count
        self._rng = rng = np.random.default_rng([seed, count])
        self._offsets = rng.uniform(-np.pi, np.pi, count)
        self._drifts = rng.normal(0, wear.drift, count)
        self._twists = rng.normal(size=count)
        self._lost = np.zeros(count, bool)
        self._t = -math.inf
        self._alignment = self._runners = 1.0

    def samples(self, t: float) -> list[HeadingSample]:
        self._advance(t)
        people = self._crowd.at(t)
        people = people[people["id"] <= self._count]
        sensors = people["id"] - 1
        errors = self._offsets + self._drifts * t + self._twists * self._twist_size(people)
        headings = (people["facing"] + errors[sensors] + np.pi) % (2 * np.pi) - np.pi
        return [
            HeadingSample(sensor, t, heading)
            for sensor, heading in zip(sensors.tolist(), headings.tolist(), strict=True)
            if not self._lost[sensor]
        ]

    def _advance(self, t: float) -> None:
        wear, rng, count = self._wear, self._rng, self._count
        elapsed, self._t = max(t - self._t, 1e-9), t
        kept = math.exp(-elapsed / wear.correlation)
        self._twists = kept * self._twists + math.sqrt(1 - kept**2) * rng.normal(size=count)
        changes = rng.random(count) > math.exp(-elapsed / wear.loss_seconds)
        self._lost = np.where(changes, rng.random(count) < wear.loss, self._lost)

    def _twist_size(self, people: Records) -> float:
        """Bodies already lag their turns. The twist adds what is left of the wanted error."""
        vx, vy = people["velocity"].T
        lags = (np.arctan2(vy, vx) - people["facing"])[np.hypot(vx, vy) > RUNNING]
        self._alignment += float(np.cos(lags).sum())
        self._runners += len(lags)
        wanted = self._wear.resultant
        return math.sqrt(2 * math.log(max(self._alignment / self._runners / wanted, 1.0)))
