"""A reconstruction of the earlier model, from what section 6.2.3 of the tag paper says of it."""

from appliance.behaviour.roles.paper import SLOWEST
from appliance.behaviour.roles.recent import FRAME_SECONDS, Median, Velocities
from appliance.behaviour.roles.ticks import Ticks, Values
from native.roles.cues import closest_chases

THRESHOLD = 0.8  # that of the paper's Table 3

_NEAR, _FAR = 1.0, 4.0  # metres, between which the proximity weight falls from 1 to 0


class PairwiseModel:
    def __init__(self, slots: int) -> None:
        self._velocities, self._median = Velocities(slots, FRAME_SECONDS), Median(slots)

    def advance(self, ticks: Ticks, taggers: int = 1) -> Values:
        """A score from 0 to 1 for each row. It makes no use of the number of taggers."""
        velocity = self._velocities.advance(ticks)[:, 0]
        chases = closest_chases(ticks.starts, ticks.xy, velocity, SLOWEST, _NEAR, _FAR)
        return self._median.advance(ticks, chases)
