"""A filter over who is the tagger and their phase, from pursuit and flight. It sees no roles."""

from copy import deepcopy
from typing import NamedTuple

import numpy as np

from appliance.behaviour.roles.recent import Velocities
from appliance.behaviour.roles.ticks import Ticks
from native.arrays import Floats, Indices
from native.roles.cues import chase_cues
from native.roles.filter import HABIT, PHASES, filter_roles, smooth_roles
from native.roles.group_cues import MEMORY, all_cues
from native.roles.network import Matrix, Network, shipped

_SPANS = (0.1, 0.4)  # seconds: long enough to calm a tracker's noise, and to show a turn
_SMOOTHED_ROWS = 100_000  # at once, since each takes about 600 bytes
_TAGS_A_SECOND = 1 / 5.4  # in the paper's iTag corpus
_USUAL = {
    "most_players": np.inf,
    "blur": 0.1,
    "lunge": 50,
    "tag": 10,
    "pass_on": 0.2,
    "miss": 2,
    "notice": 1.8,
    "react": 3,
    "unseen_tag": 0.018,
}
# How a group may be found to tag.
_HABITS: tuple[dict[str, float], ...] = (
    {"meeting": -10},  # never: they only follow
    {"meeting": 0.5},
    {"meeting": 0.8},
    {"meeting": 1.1},
    # Circles of changing sizes tag from afar, and most meetings are no tag.
    {"meeting": 1.5, "fewest_players": 3, "blur": 0.25, "tag": 1.5, "miss": 0.3, "notice": 3},
    # A pair lingers within reach, so a meeting says little and behaviour decides.
    {"meeting": 1.1, "most_players": 2, "tag": 0.7, "pass_on": 0.01, "miss": 0.2, "notice": 4},
    # In a crowd, a new tagger often tags someone before they have turned round.
    {"meeting": 0.65, "fewest_players": 5, "blur": 0.05, "tag": 20, "pass_on": 8, "react": 2},
    {"meeting": 0.95, "fewest_players": 5, "blur": 0.08, "tag": 20, "pass_on": 8, "react": 2},
)
HABITS = np.array(
    [tuple((_USUAL | one).get(name, 0) for name in HABIT.names or ()) for one in _HABITS], HABIT
)
# Without proximity, a tag is as likely at any distance.
_ANYWHERE = HABITS[:1].copy()
_ANYWHERE["unseen_tag"] = _TAGS_A_SECOND


class Evidence(NamedTuple):
    steps: Floats  # for each tick, the seconds since the one before
    velocity: Floats
    chase: Floats  # a column for each of `native.roles.cues.CUES`
    cues: Matrix  # all that the network weighs


class Belief(NamedTuple):
    """For each row and state, the chance that this player is a tagger in that state."""

    foreseen: Floats
    found: Floats

    @property
    def p_tagger(self) -> Floats:
        return np.asarray(np.minimum(self.found @ np.ones(self.found.shape[1]), 1.0))


class Observer:
    def __init__(self, slots: int) -> None:
        self._velocities, self._t = Velocities(slots, *_SPANS), -np.inf
        self._memories = np.zeros(slots, MEMORY)
        self._memories["seen"] = -np.inf

    def observe(self, ticks: Ticks) -> Evidence:
        steps = ticks.times - np.concatenate(([self._t], ticks.times[:-1]))
        self._t = ticks.times[-1]
        velocity = self._velocities.advance(ticks)
        chase = chase_cues(ticks.starts, ticks.xy, velocity)
        motion = ticks.xy.view(complex).ravel(), velocity.view(complex).reshape(-1, 2)
        cues = all_cues(self._memories, *ticks[:3], *motion, chase)
        # A copy, since numba would compile again for a view of more than one row.
        return Evidence(steps, velocity[:, 1].copy(), chase, cues)


class TemporalModel:
    def __init__(self, slots: int, network: Network | None = None, proximity: bool = True) -> None:
        """`network` gives each phase's log likelihood ratio for a second of some cues."""
        self._network = network or shipped("evidence")
        self._habits = HABITS if proximity else _ANYWHERE
        self._observer = Observer(slots)
        self._kept = np.zeros((slots, len(self._habits) * len(PHASES)))
        self._seen = np.full(slots, -np.inf)

    def advance(self, ticks: Ticks, taggers: Indices | int = 1) -> Floats:
        """Each row's probability of being a tagger, from its tick and those before."""
        return self.believe(ticks, self.observe(ticks), taggers).p_tagger

    def observe(self, ticks: Ticks) -> Evidence:
        return self._observer.observe(ticks)

    def believe(self, ticks: Ticks, evidence: Evidence, taggers: Indices | int) -> Belief:
        scores = self._network.scores(evidence.cues).astype(float)
        counts = np.full(len(ticks.times), taggers)
        state, steps = (self._kept, self._seen), evidence.steps
        beliefs = filter_roles(*state, ticks.times, steps, *ticks[1:], scores, self._habits, counts)
        return Belief(*beliefs)

    def with_hindsight(self, ticks: Ticks, taggers: Indices | int = 1) -> Floats:
        """As `advance`, for a whole clip, but resting on later ticks too."""
        blocks = list(ticks.blocks(1 + _SMOOTHED_ROWS * len(ticks.times) // len(ticks.slot)))
        # Only the state before each block is kept, and its beliefs are found again going back.
        models, counts = [self], np.full(len(ticks.times), taggers)
        for block, span, _ in blocks[:-1]:
            models.append(deepcopy(models[-1]))
            models[-1].advance(block, counts[span])
        p_tagger = np.empty(len(ticks.slot))
        pull = np.ones_like(self._kept), np.zeros(len(self._kept), np.intp)
        for block, span, rows in reversed(blocks):
            model = models.pop()
            evidence = model.observe(block)
            belief = model.believe(block, evidence, counts[span])
            seen = evidence.steps, block.starts, block.slot, block.xy
            smooth_roles(*pull, span.start, *seen, *belief, self._habits, counts[span])
            p_tagger[rows] = belief.p_tagger
        return p_tagger
