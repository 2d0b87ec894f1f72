"""Detecting breakdowns, a tick at a time in play or in a whole clip at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from appliance.behaviour.breakdowns.classifier import Weights, features
from appliance.behaviour.roles.temporal import TemporalModel
from appliance.behaviour.roles.ticks import Ticks
from appliance.model.assessment import BreakdownKind
from native.arrays import Flags, Floats, Indices
from native.roles import breakdown_features, breakdown_rules
from native.roles.network import Matrix, Network

PLAYER_KINDS: dict[int, BreakdownKind] = {
    breakdown_rules.NOT_CHASING: "not_chasing",
    breakdown_rules.CANNOT_CATCH: "cannot_catch",
    breakdown_rules.LEFT_OUT: "left_out",
    breakdown_rules.IDLE: "idle",
}

# Chosen on simulated games, for few false events and for notice within 15 s.
LIMITS = {
    "over": 0.05,  # the chance under which a breakdown has ended
    "group_sure": 0.995,  # the chance that roles are ignored, which must hold for a second
    "usurped": 0.05,  # the least sign, beside that, of a runner who is chasing
    "tagger_sure": 0.6,  # the chance that something is wrong with a tagger
    "dry_spell": 13.5,  # seconds without a catch, before they are judged
    "long_spell": 45.0,  # after which even a quick one cannot catch
    "outpaced": 0.9,  # of the usual speed or the prey's, above which a tagger is quick
    "rooted": 18.0,  # seconds after which a runner who does not move is plainly idle
    "motionless": 0.02,  # m/s, as a fading mean
    "restless": 0.35,  # of the taggers' speed, which the runners must average for that
    "runner_sure": 0.8,  # the chance that something is wrong with a runner
    "runner_seconds": 1.5,  # for which that must hold
    "lively": 0.25,  # m/s, under which a tagger is not chasing and no runner is judged
    "shunned": 8.0,  # tags for each runner that pass by one who is seldom chased
    "seldom": 0.3,  # of a fair share of the chasing
}

_ACTIVITIES = {"standing": breakdown_rules.STANDING, "huddling": breakdown_rules.HUDDLING}


def activity_code(activity: str | None) -> int:
    return _ACTIVITIES.get(activity or "", breakdown_rules.PLAYING)


class Assigned(NamedTuple):
    """What the game says of some ticks, which hold no frozen players."""

    is_tagger: Flags  # for each row
    catches: Flags  # for each tick, whether a runner has just been frozen or made a further tagger
    activity: Indices  # for each tick


class Verdict(NamedTuple):
    p_tagger: Floats
    kinds: NDArray[np.int8]  # for each row, 0 or a key of PLAYER_KINDS
    is_astray: Flags  # for each tick, whether the group ignores its roles


class BreakdownFeatures:
    """Sums up each player's conduct: how they behave, compared with their assigned role."""

    def __init__(self, slots: int, roles: Network | None = None) -> None:
        self._model = TemporalModel(slots, roles)
        self._players = np.zeros(slots, breakdown_features.PLAYER)
        self._players["seen"] = -np.inf
        self._group = np.zeros(1, breakdown_features.GROUP)

    def advance(self, ticks: Ticks, is_tagger: Flags) -> tuple[Floats, Floats, Matrix]:
        """Each tick's seconds, and each row's chance of being a tagger and its conduct."""
        steps, velocity, cues, _ = evidence = self._model.observe(ticks)
        # The model is told how many taggers there are, and never who.
        taggers = np.add.reduceat(is_tagger, ticks.starts[:-1], dtype=np.intp)
        p_tagger = self._model.believe(ticks, evidence, np.maximum(taggers, 1)).p_tagger
        place, motion = ticks.xy.view(complex).ravel(), velocity.view(complex).ravel()
        seen = place, steps, motion, cues, p_tagger, is_tagger
        conduct = breakdown_features.sum_up_conduct(self._players, self._group, *ticks[:3], *seen)
        return steps, p_tagger, conduct


class BreakdownDetector:
    def __init__(self, slots: int, weights: Weights, roles: Network | None = None) -> None:
        self._features, self._network = BreakdownFeatures(slots, roles), Network(**weights)
        self._state = (
            np.zeros(slots, breakdown_rules.PLAYER),
            np.zeros(1, breakdown_rules.GROUP),
            np.array([tuple(LIMITS.values())], [(name, float) for name in LIMITS]),
        )

    def advance(self, ticks: Ticks, assigned: Assigned) -> Verdict:
        steps, p_tagger, conduct = self._features.advance(ticks, assigned.is_tagger)
        chances = self._network.chances(features(conduct, assigned.is_tagger))
        seen = ticks.starts, ticks.slot, steps, conduct, chances
        return Verdict(p_tagger, *breakdown_rules.watch_play(*self._state, *seen, *assigned))
