"""The tag paper's model, from its equations 1 to 3, and the pairwise model before it.

Where the paper is silent, these choices are made. The boundary response falls linearly from 1 at
the centre to 0 at the nearest side. A runner's likelihood of an intention I is 1 - I. Velocity is
measured over 0.05 s, the median is centred, and a tie goes to the earlier id. The paper only
outlines the pairwise model, which here scores a chase from one player's approach, the other's
avoidance and their distance.
"""

from typing import NamedTuple

import numpy as np

from appliance.behaviour.roles.recent import FRAME_SECONDS, Median, Velocities
from appliance.behaviour.roles.ticks import Ticks
from native.arrays import Floats, Indices
from native.roles.cues import closest_chases, nearest_angles, nearest_distances

FALL_OFF, CENTRE_DEGREES = -0.1, 60.0  # a and c (section 4.1.2)
SLOWEST = 0.2  # m/s, below which a heading says nothing

THRESHOLD = 0.8  # that of the paper's Table 3

_NEAR, _FAR = 1.0, 4.0  # metres, between which the proximity weight falls from 1 to 0


class Bounds(NamedTuple):
    """The field, whose corner need not be the origin in a file from elsewhere."""

    width: float
    depth: float
    left: float = 0.0
    bottom: float = 0.0


def boundary_response(xy: Floats, bounds: Bounds) -> Floats:
    """1 at the centre, falling in a straight line to 0 at the nearest side."""
    across = np.abs(2 * (xy[:, 0] - bounds.left) / bounds.width - 1)
    along = np.abs(2 * (xy[:, 1] - bounds.bottom) / bounds.depth - 1)
    return np.asarray(np.maximum(1 - np.maximum(across, along), 0.0))


def tagging_intention(
    degrees: Floats, speed: Floats, fall_off: float = FALL_OFF, centre: float = CENTRE_DEGREES
) -> Floats:
    """Equation 3. It falls with the angle, so the smallest angle gives its maximum over players."""
    theta = 1 / (1 + np.exp(-fall_off * (degrees - centre)))
    return np.where(speed < SLOWEST, 0.5, theta)


def posterior(prior: Floats, boundary: Floats | float, intention: Floats | float) -> Floats:
    """Equations 1 and 2. A cue of 0.5 has no say."""
    tagger = prior * boundary * intention
    either = tagger + (1 - prior) * (1 - boundary) * (1 - intention)
    return np.asarray(np.divide(tagger, either, out=prior.copy(), where=either > 0))


def proximity_term(distance: Floats) -> Floats:
    """For section 6.2.3, which gives no formula. It is `pairwise`'s weight, kept from 0 and 1."""
    return np.asarray(np.interp(distance, (_NEAR, _FAR), (0.9, 0.1)))


class Variant(NamedTuple):
    fall_off: float = FALL_OFF
    centre: float = CENTRE_DEGREES
    cues: str = "both"  # or boundary or intention, for that one alone
    proximity: bool = False


class Observations(NamedTuple):
    prior: Floats
    boundary: Floats
    degrees: Floats
    speed: Floats
    distance: Floats  # to the nearest player

    def probability(self, variant: Variant) -> Floats:
        intention = tagging_intention(self.degrees, self.speed, variant.fall_off, variant.centre)
        boundary = 0.5 if variant.cues == "intention" else self.boundary
        found = posterior(self.prior, boundary, 0.5 if variant.cues == "boundary" else intention)
        return posterior(found, proximity_term(self.distance), 0.5) if variant.proximity else found


class PaperModel:
    def __init__(self, slots: int, bounds: Bounds, variant: Variant | None = None) -> None:
        self._bounds, self._variant = bounds, variant or Variant()
        self._velocities, self._median = Velocities(slots, FRAME_SECONDS), Median(slots)

    def observe(self, ticks: Ticks, taggers: Indices | int) -> Observations:
        velocity = self._velocities.advance(ticks)[:, 0]
        players = np.diff(ticks.starts)
        return Observations(
            np.repeat(np.minimum(taggers / players, 1.0), players),
            boundary_response(ticks.xy, self._bounds),
            np.degrees(nearest_angles(ticks.starts, ticks.xy, velocity)),
            np.hypot(*velocity.T),
            nearest_distances(ticks.starts, ticks.xy),
        )

    def advance(self, ticks: Ticks, taggers: Indices | int = 1) -> Floats:
        """Each row's probability of being a tagger, which the median makes MEDIAN_DELAY late."""
        return self._median.advance(ticks, self.observe(ticks, taggers).probability(self._variant))


class PairwiseModel:
    def __init__(self, slots: int) -> None:
        self._velocities, self._median = Velocities(slots, FRAME_SECONDS), Median(slots)

    def advance(self, ticks: Ticks, taggers: Indices | int = 1) -> Floats:
        """A score from 0 to 1 for each row. It makes no use of the number of taggers."""
        velocity = self._velocities.advance(ticks)[:, 0]
        chases = closest_chases(ticks.starts, ticks.xy, velocity, SLOWEST, _NEAR, _FAR)
        return self._median.advance(ticks, chases)
