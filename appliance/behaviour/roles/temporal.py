"""A filter over who is the tagger and their phase, from pursuit and flight. It sees no roles."""

from typing import NamedTuple

import numpy as np

from appliance.behaviour.roles import fitted
from appliance.behaviour.roles.recent import Velocities
from appliance.behaviour.roles.ticks import Ticks, Values
from native.roles_cues import CUES, chase_cues
from native.roles_filter import BELIEF, DYNAMICS, filter_roles, smooth_roles

_SPANS = (0.12, 0.45)  # seconds: long enough to calm a tracker's noise, and to show a turn
_TAGS_A_SECOND = 1 / 5.4  # in the paper's iTag corpus


class Parameters(NamedTuple):
    weights: Values  # a row for each of CUES, and a column for each phase
    dynamics: dict[str, float]

    def without_proximity(self) -> "Parameters":
        """Tags are then as likely at any distance."""
        anywhere = {"lunge": 0.0, "tag": 0.0, "pass_on": 0.0, "unseen_tag": _TAGS_A_SECOND}
        return self._replace(dynamics=self.dynamics | anywhere)


FITTED = Parameters(np.array([fitted.WEIGHTS[cue] for cue in CUES]), fitted.DYNAMICS)


class Evidence(NamedTuple):
    steps: Values  # for each tick, the seconds since the one before
    velocity: Values
    cues: Values


class Belief(NamedTuple):
    """For each row and phase, the chance that this player is a tagger in that phase."""

    foreseen: Values
    found: Values

    @property
    def p_tagger(self) -> Values:
        return np.asarray(np.minimum(self.found @ np.ones(3), 1.0))


class TemporalModel:
    def __init__(self, slots: int, parameters: Parameters = FITTED) -> None:
        self._weights = parameters.weights
        self._dynamics = np.array([tuple(map(parameters.dynamics.get, DYNAMICS.names or ()))], DYNAMICS)
        self._velocities, self._t = Velocities(slots, *_SPANS), -np.inf
        self._beliefs = np.zeros(slots, BELIEF)
        self._beliefs["seen"] = -np.inf

    def advance(self, ticks: Ticks, taggers: int = 1) -> Values:
        """Each row's probability of being a tagger, from its tick and those before."""
        return self.believe(ticks, self.observe(ticks), taggers).p_tagger

    def observe(self, ticks: Ticks) -> Evidence:
        steps = ticks.times - np.concatenate(([self._t], ticks.times[:-1]))
        self._t = ticks.times[-1]
        velocity = self._velocities.advance(ticks)
        return Evidence(steps, velocity[:, 1], chase_cues(ticks.starts, ticks.xy, velocity))

    def believe(self, ticks: Ticks, evidence: Evidence, taggers: int) -> Belief:
        times, starts, slot, xy = ticks
        scores = evidence.cues @ self._weights
        return Belief(
            *filter_roles(
                self._beliefs, times, evidence.steps, starts, slot, xy, scores, self._dynamics, taggers
            )
        )

    def with_hindsight(self, ticks: Ticks, belief: Belief, taggers: int) -> Belief:
        """For a whole clip, once it has been filtered."""
        found, steps = belief.found.copy(), np.diff(ticks.times, prepend=-np.inf)
        counts = np.full(len(steps), taggers)
        smooth_roles(
            steps, *ticks[1:], belief.foreseen, found, self._dynamics, counts, len(self._beliefs)
        )
        return belief._replace(found=found)
