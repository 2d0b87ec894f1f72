"""When a suspicion about a player, or the group, becomes a breakdown, and when that is over.

The chances are fitted, so plain rules bound them in play unlike any that was fitted on.
"""

import numpy as np

from native.arrays import Record, Records
from native.compiling import kernel, step
from native.roles.breakdown_features import (
    ABSENT_SECONDS,
    HELD,
    IS_CHASED,
    OWN_SPEED,
    OWN_TRAVEL,
    PREY_SPEED,
    RUNNERS_TRAVEL,
    TAGGERS_TRAVEL,
    USUAL_SPEED,
    USURPED,
)

FINE, NOT_CHASING, CANNOT_CATCH, LEFT_OUT, IDLE, ROLES_IGNORED = range(6)
PLAYING, STANDING, HUDDLING = range(3)

PLAYER = np.dtype(
    [
        ("kind", np.int64),
        ("suspected", float),  # seconds
        ("dry", float),  # seconds in this role without a catch
        ("chased", float),  # seconds of those, times the number of runners
        ("tags_missed", float),
    ]
)
GROUP = np.dtype([("suspected", float), ("is_astray", bool)])


@step
def _suspect(one: Record, dt: float, is_suspect: bool, limit: float) -> bool:
    """Whether the suspicion has lasted."""
    one["suspected"] = min(max(one["suspected"] + (dt if is_suspect else -dt), 0.0), limit)
    return bool(one["suspected"] >= limit)


@step
def _kind(was: int, is_sure: bool, chances: Records, one: int, other: int, limits: Record) -> int:
    """Which of a role's two troubles it is. One that has begun is kept, or it would flicker."""
    if was != FINE and chances[was] > limits["over"]:
        return was
    if is_sure or (was != FINE and chances[one] + chances[other] > 0.5):
        return one if chances[one] > chances[other] else other
    return FINE


@step
def _judge_tagger(player: Record, conduct: Records, chances: Records, limits: Record) -> int:
    if player["dry"] < limits["dry_spell"]:
        return FINE
    if conduct[OWN_TRAVEL] < limits["lively"]:
        return NOT_CHASING
    is_sure = chances[NOT_CHASING] + chances[CANNOT_CATCH] > limits["tagger_sure"]
    kind = _kind(player["kind"], is_sure, chances, NOT_CHASING, CANNOT_CATCH, limits)
    pace = max(conduct[USUAL_SPEED], conduct[PREY_SPEED])
    if kind == CANNOT_CATCH and conduct[OWN_SPEED] > limits["outpaced"] * pace:
        kind = FINE
    is_in_vain = player["dry"] > limits["long_spell"] or player["kind"] == CANNOT_CATCH
    return CANNOT_CATCH if kind == FINE and is_in_vain else kind


@step
def _is_rooted(player: Record, conduct: Records, limits: Record) -> bool:
    if conduct[RUNNERS_TRAVEL] < limits["restless"] * conduct[USUAL_SPEED]:
        return False
    return bool(player["dry"] > limits["rooted"] and conduct[OWN_TRAVEL] < limits["motionless"])


@step
def _judge_runner(
    player: Record, dt: float, chances: Records, is_played: bool, runners: int, limits: Record
) -> int:
    is_suspect = is_played and chances[LEFT_OUT] + chances[IDLE] > limits["runner_sure"]
    is_sure = _suspect(player, dt, is_suspect, limits["runner_seconds"])
    kind = _kind(player["kind"], is_sure, chances, LEFT_OUT, IDLE, limits)
    is_shunned = player["tags_missed"] >= limits["shunned"] * runners and (
        player["chased"] < limits["seldom"] * player["dry"]
    )
    return LEFT_OUT if kind == FINE and is_shunned else kind


@kernel
def watch_play(
    players: Records,
    groups: Records,
    all_limits: Records,  # one record, whose fields are named as used here
    starts: Records,
    slot: Records,
    steps: Records,
    conduct: Records,
    chances: Records,  # for each row, of each kind
    is_tagger: Records,
    catches: Records,
    activity: Records,
) -> tuple[Records, Records]:
    """What is wrong with each row's player, and in which ticks the group ignores its roles."""
    kinds, astray = np.zeros(len(slot), np.int8), np.zeros(len(steps), np.bool_)
    group, limits = groups[0], all_limits[0]
    for tick in range(len(steps)):
        first, end, dt = starts[tick], starts[tick + 1], steps[tick]
        runners, tags, ignored = 0, 0, 0.0
        for row in range(first, end):
            player = players[slot[row]]
            runners += not is_tagger[row]
            ignored = max(ignored, is_tagger[row] * chances[row, ROLES_IGNORED])
            if conduct[row, HELD] == 0:
                tags += is_tagger[row]
                player["kind"] = FINE
                player["suspected"] = player["dry"] = player["chased"] = player["tags_missed"] = 0.0
        if not 0 < runners < end - first or dt > ABSENT_SECONDS:
            group["suspected"], group["is_astray"] = 0.0, False
            continue

        # While the whole group rests, nobody stands out by resting.
        is_lively = conduct[first, TAGGERS_TRAVEL] > limits["lively"]
        is_played = is_lively and activity[tick] == PLAYING
        for row in range(first, end):
            player = players[slot[row]]
            player["dry"] = 0.0 if catches[tick] and is_tagger[row] else player["dry"] + dt
            player["chased"] += dt * conduct[row, IS_CHASED] * runners
            player["tags_missed"] += tags
            if is_tagger[row]:
                player["kind"] = _judge_tagger(player, conduct[row], chances[row], limits)
            elif is_played and _is_rooted(player, conduct[row], limits):
                player["kind"] = IDLE
            else:
                player["kind"] = _judge_runner(player, dt, chances[row], is_played, runners, limits)

        huddles = activity[tick] == HUDDLING and not is_lively
        is_suspect = ignored > (limits["over"] if group["is_astray"] else limits["group_sure"])
        is_suspect &= conduct[first, USURPED] > limits["usurped"]
        is_sure = _suspect(group, dt / (5 if huddles else 1), is_suspect or huddles, 1.0)
        astray[tick] = is_sure or (group["is_astray"] and group["suspected"] > 0)
        group["is_astray"] = astray[tick]
        for row in range(first, first if astray[tick] else end):
            kinds[row] = players[slot[row]]["kind"]
    return kinds, astray
