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

# Set on simulated games, for under one false event in ten minutes.
LIMITS = {
    "settling": 1.4,  # seconds that a new tagger gets to react
    "memory": 5.0,  # seconds over which a tagger's movement is averaged
    "dry_spell": 12.5,  # seconds without a catch, before a tagger is judged
    "long_spell": 45.0,  # after which even a quick one cannot catch
    "aimless": 0.17,  # the mean of the cue "approaches", under which nobody is being chased
    "outpaced": 0.58,  # of the earlier taggers' speed, or the prey's
    "still": 0.25,  # m/s
    "idle": 12.0,  # seconds of standing still
    "stroll": 0.6,  # of the taggers' speed, above which a runner is running
    "uninvolved": 12.0,  # seconds of neither running nor being chased
    "passed_over": 1.5,  # seconds of that as the nearest prey, or apart from everyone
    "apart": 2.5,  # metres
    "shunned": 5.0,  # tags for each runner that pass by a player who is seldom chased
    "astray": 2.0,  # seconds in which a runner chases and the tagger does not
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
        self._group, self._limits = np.zeros(1, roles_watch.GROUP), np.zeros(1, roles_watch.LIMITS)
        for name, value in LIMITS.items():
            self._limits[name] = value

    def advance(self, ticks: Ticks, assigned: Assigned) -> Verdict:
        evidence = self._model.observe(ticks)
        # The model is told how many taggers there are, and never who.
        taggers = np.add.reduceat(assigned.is_tagger, ticks.starts[:-1], dtype=np.intp)
        p_tagger = self._model.believe(ticks, evidence, np.maximum(taggers, 1)).p_tagger
        state = self._players, self._group, self._limits
        seen = evidence.steps, evidence.velocity, evidence.cues[:, _APPROACH].copy(), p_tagger
        return Verdict(p_tagger, *roles_watch.watch_play(*state, *ticks, *seen, *assigned))
