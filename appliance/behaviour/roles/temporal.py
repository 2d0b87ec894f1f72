"""A filter over who is the tagger and their phase, from pursuit and flight. It sees no roles."""

from copy import deepcopy
from typing import NamedTuple

import numpy as np

from appliance.behaviour.roles import fitted
from appliance.behaviour.roles.recent import Velocities
from appliance.behaviour.roles.ticks import Ticks
from native.arrays import Floats, Indices, Records
from native.roles.cues import CUES, chase_cues
from native.roles.filter import HABIT, PHASES, filter_roles, smooth_roles

_SPANS = (0.1, 0.4)  # seconds: long enough to calm a tracker's noise, and to show a turn
_SMOOTHED_ROWS = 100_000  # at once, since each takes about 600 bytes
_TAGS_A_SECOND = 1 / 5.4  # in the paper's iTag corpus
# The distances at which a group may be found to tag. The first is never reached: they only follow.
_MEETINGS = (-10.0, 0.5, 0.8, 1.1, 1.5, 1.1)
# In the last but one, circles of changing sizes tag from afar, and most meetings are no tag.
_AFAR = {"fewest_players": 3, "blur": 0.25, "tag": 1.5, "pass_on": 0.3, "miss": 0.3, "notice": 3}
# In the last habit a pair lingers within reach, so a meeting says little and behaviour decides.
# In a larger group it would only make the filter late after a tag.
_LINGERING = {"most_players": 2, "tag": 0.7, "pass_on": 0.01, "miss": 0.2, "notice": 4, "react": 4}


class Parameters(NamedTuple):
    weights: Floats  # a row for each of CUES, and a column for each of PHASES
    habits: Records

    @classmethod
    def of(cls, weights: Floats, dynamics: dict[str, float]) -> "Parameters":
        habits = np.zeros(len(_MEETINGS), HABIT)
        for name, value in (dynamics | {"meeting": _MEETINGS, "most_players": np.inf}).items():
            habits[name] = value
        for habit, changes in zip(habits[-2:], (_AFAR, _LINGERING), strict=True):
            for name, value in changes.items():
                habit[name] = value
        return cls(weights, habits)

    def without_proximity(self) -> "Parameters":
        """A tag is then as likely at any distance."""
        habits = self.habits[:1].copy()
        habits["unseen_tag"] = _TAGS_A_SECOND
        return self._replace(habits=habits)


FITTED = Parameters.of(np.array([fitted.WEIGHTS[cue] for cue in CUES]), fitted.DYNAMICS)


class Evidence(NamedTuple):
    steps: Floats  # for each tick, the seconds since the one before
    velocity: Floats
    cues: Floats


class Belief(NamedTuple):
    """For each row and state, the chance that this player is a tagger in that state."""

    foreseen: Floats
    found: Floats

    @property
    def p_tagger(self) -> Floats:
        return np.asarray(np.minimum(self.found @ np.ones(self.found.shape[1]), 1.0))


class TemporalModel:
    def __init__(self, slots: int, parameters: Parameters = FITTED) -> None:
        self._weights, self._habits = parameters
        self._velocities, self._t = Velocities(slots, *_SPANS), -np.inf
        self._kept = np.zeros((slots, len(self._habits) * len(PHASES)))
        self._seen = np.full(slots, -np.inf)

    def advance(self, ticks: Ticks, taggers: int = 1) -> Floats:
        """Each row's probability of being a tagger, from its tick and those before."""
        return self.believe(ticks, self.observe(ticks), taggers).p_tagger

    def observe(self, ticks: Ticks) -> Evidence:
        steps = ticks.times - np.concatenate(([self._t], ticks.times[:-1]))
        self._t = ticks.times[-1]
        velocity = self._velocities.advance(ticks)
        # A copy, since numba would compile again for a view of more than one row.
        return Evidence(steps, velocity[:, 1].copy(), chase_cues(ticks.starts, ticks.xy, velocity))

    def believe(self, ticks: Ticks, evidence: Evidence, taggers: Indices | int) -> Belief:
        scores, counts = evidence.cues @ self._weights, np.full(len(ticks.times), taggers)
        state, steps = (self._kept, self._seen), evidence.steps
        beliefs = filter_roles(*state, ticks.times, steps, *ticks[1:], scores, self._habits, counts)
        return Belief(*beliefs)

    def with_hindsight(self, ticks: Ticks, taggers: int = 1) -> Floats:
        """As `advance`, for a whole clip, but resting on later ticks too."""
        blocks = list(ticks.blocks(1 + _SMOOTHED_ROWS * len(ticks.times) // len(ticks.slot)))
        # Only the state before each block is kept, and its beliefs are found again going back.
        models = [self]
        for block, _, _ in blocks[:-1]:
            models.append(deepcopy(models[-1]))
            models[-1].advance(block, taggers)
        p_tagger = np.empty(len(ticks.slot))
        pull = np.ones_like(self._kept), np.zeros(len(self._kept), np.intp)
        for block, span, rows in reversed(blocks):
            model, counts = models.pop(), np.full(len(block.times), taggers)
            evidence = model.observe(block)
            belief = model.believe(block, evidence, taggers)
            seen = evidence.steps, block.starts, block.slot, block.xy
            smooth_roles(*pull, span.start, *seen, *belief, self._habits, counts)
            p_tagger[rows] = belief.p_tagger
        return p_tagger
