"""Judging ticks for breakdowns, one at a time in play or a whole clip at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from appliance.behaviour.roles.scoring import Mask
from appliance.behaviour.roles.temporal import TemporalModel
from appliance.behaviour.roles.ticks import Indices, Ticks, Values
from appliance.insight import BreakdownKind
from native import roles_watch
from native.roles_cues import CUES

PLAYER_KINDS: dict[int, BreakdownKind] = {
    roles_watch.NOT_CHASING: "not_chasing",
    roles_watch.CANNOT_CATCH: "cannot_catch",
    roles_watch.LEFT_OUT: "left_out",
    roles_watch.IDLE: "idle",
}

# Searched on simulated games, for few false events and for notice within 15 s.
LIMITS = {
    # A tagger.
    "settling": 1.25,  # seconds that a new one gets to react
    "memory": 7.0,  # seconds over which their movement is averaged
    "dry_spell": 13.5,  # seconds without a catch, before they are judged
    "long_spell": 45.0,  # after which even a quick one cannot catch
    "aimless": 0.1,  # the mean of the cue "approaches", under which nobody is being chased
    "dawdle": 0.4,  # m/s as a mean, under which the same holds
    "outpaced": 0.62,  # of the earlier taggers' speed, or the prey's
    # An idle runner.
    "still": 0.18,  # m/s
    "idle": 11.0,  # seconds of standing still
    "stir": 2.4,  # seconds of that which are undone by moving a metre
    # A runner who is left out.
    "stroll": 0.45,  # of the taggers' speed, above which they are running
    "uninvolved": 8.0,  # seconds of not running
    "jog": 6.8,  # seconds of that which are undone by a second of running
    "passed_over": 2.0,  # seconds of that as the tagger's nearest prey
    "apart": 2.5,  # metres from everyone
    "apart_share": 0.08,  # what a second so far apart counts toward being passed over
    "shunned": 8.0,  # tags for each runner that pass by one who is seldom chased
    # The group.
    "astray": 1.2,  # seconds in which a runner is recognised as the tagger, and chases
    "purpose": 0.22,  # the cue "approaches", above which the assigned tagger is not doubted
    "disbelief": 0.09,  # seconds of being astray that each second undoes
}

_APPROACH = CUES.index("approaches")
_ACTIVITIES = {"standing": roles_watch.STANDING, "huddling": roles_watch.HUDDLING}


def activity_code(activity: str | None) -> int:
    return _ACTIVITIES.get(activity or "", roles_watch.PLAYING)


class Assigned(NamedTuple):
    """What the game says of some ticks, which hold no frozen players."""

    is_tagger: Mask  # for each row
    catches: Mask  # for each tick, whether a runner has just been frozen or made a further tagger
    activity: Indices  # for each tick


class Verdict(NamedTuple):
    p_tagger: Values
    kinds: NDArray[np.int8]  # for each row, 0 or a key of PLAYER_KINDS
    is_astray: Mask  # for each tick, whether the group ignores its roles


class Judge:
    def __init__(self, slots: int) -> None:
        self._model = TemporalModel(slots)
        self._players = np.zeros(slots, roles_watch.PLAYER)
        self._players["seen"] = -np.inf
        self._group = np.zeros(1, roles_watch.GROUP)
        self._limits = np.array([tuple(LIMITS.values())], [(name, float) for name in LIMITS])

    def advance(self, ticks: Ticks, assigned: Assigned) -> Verdict:
        evidence = self._model.observe(ticks)
        # The model is told how many taggers there are, and never who.
        taggers = np.add.reduceat(assigned.is_tagger, ticks.starts[:-1], dtype=np.intp)
        p_tagger = self._model.believe(ticks, evidence, np.maximum(taggers, 1)).p_tagger
        state = self._players, self._group, self._limits
        seen = evidence.steps, evidence.velocity, evidence.cues[:, _APPROACH].copy(), p_tagger
        return Verdict(p_tagger, *roles_watch.watch_play(*state, *ticks, *seen, *assigned))
