"""The rules by which play is judged to have broken down. They compare roles with behaviour."""

import math

import numpy as np

from native.compiling import Record, Records, kernel, step

FINE, NOT_CHASING, CANNOT_CATCH, LEFT_OUT, IDLE = range(5)
PLAYING, STANDING, HUDDLING = range(3)

LIMITS = np.dtype(
    [
        (name, float)
        for name in (
            *("settling", "memory", "dry_spell", "long_spell", "aimless", "outpaced", "still"),
            *("idle", "stroll", "uninvolved", "passed_over", "apart", "shunned", "astray"),
        )
    ]
)
PLAYER = np.dtype(
    [
        ("seen", float),
        ("kind", np.int64),
        ("is_tagger", bool),
        ("held", float),  # seconds in this role
        # As a tagger. The sums fade, and `weight` makes means of them.
        ("dry", float),  # seconds without a catch
        ("weight", float),
        ("approach", float),
        ("speed", float),
        ("prey_speed", float),
        ("usual_pace", float),  # of the taggers before
        # As a runner, in seconds.
        ("still", float),
        ("uninvolved", float),
        ("passed_over", float),
        ("chased", float),  # as a share of a fair part of the chasing
        ("running", float),
        ("tags_missed", float),
    ]
)
GROUP = np.dtype([("weight", float), ("pace", float), ("astray", float), ("is_astray", bool)])

_ABSENT_SECONDS = 1.0  # after which a player is judged afresh
_PACE_SECONDS = 30.0
_AIMED = 0.8  # the cosine within which a tagger heads for someone


@step
def _begin_role(player: Record, is_tagger: bool, group: Record) -> None:
    player["kind"], player["is_tagger"], player["held"], player["dry"] = FINE, is_tagger, 0.0, 0.0
    player["weight"] = player["approach"] = player["speed"] = player["prey_speed"] = 0.0
    player["still"] = player["uninvolved"] = player["passed_over"] = 0.0
    player["chased"] = player["running"] = player["tags_missed"] = 0.0
    player["usual_pace"] = group["pace"] / group["weight"] if group["weight"] > 2 else 0.0


@step
def _judge_tagger(
    player: Record, dt: float, approach: float, speed: float, prey_speed: float, limits: Record
) -> None:
    keep = math.exp(-dt / limits["memory"])
    player["weight"] = keep * player["weight"] + dt
    player["approach"] = keep * player["approach"] + dt * approach
    player["speed"] = keep * player["speed"] + dt * speed
    player["prey_speed"] = keep * player["prey_speed"] + dt * prey_speed
    if player["dry"] < limits["dry_spell"]:
        player["kind"] = FINE
        return
    weight, kind = player["weight"], player["kind"]
    pace = max(player["usual_pace"] * weight, 0.9 * player["prey_speed"])
    slack = 1.5 if kind == NOT_CHASING else 1.0  # so that a borderline case does not flicker
    is_aimless = player["approach"] < slack * limits["aimless"] * weight
    is_slow = player["speed"] < limits["outpaced"] * pace
    if kind == FINE and is_slow:  # a slow tagger has to show more purpose
        is_aimless = player["approach"] < 1.3 * limits["aimless"] * weight
    if is_aimless or player["speed"] < slack * 1.2 * limits["still"] * weight:
        player["kind"] = NOT_CHASING
    elif is_slow or player["dry"] > limits["long_spell"] or kind == CANNOT_CATCH:
        player["kind"] = CANNOT_CATCH
    else:
        player["kind"] = FINE


@step
def _judge_runner(
    player: Record,
    dt: float,
    speed: float,
    pace: float,
    is_chased: bool,
    is_passed_over: bool,
    runners: int,
    limits: Record,
) -> None:
    stillness = dt if speed < limits["still"] else -6 * dt * min(speed, 1.0)
    player["still"] = min(max(player["still"] + stillness, 0.0), limits["idle"])
    runs = speed > limits["stroll"] * pace
    change = -12 * dt if runs else -2 * dt * is_chased + dt * (not is_chased)
    player["uninvolved"] = min(max(player["uninvolved"] + change, 0.0), limits["uninvolved"])
    player["passed_over"] += dt * is_passed_over
    if player["uninvolved"] == 0:
        player["passed_over"] = 0.0
    player["running"] += dt
    player["chased"] += dt * is_chased * runners
    is_ignored = player["uninvolved"] >= limits["uninvolved"] and (
        player["passed_over"] >= limits["passed_over"]
    )
    is_shunned = player["tags_missed"] >= limits["shunned"] * runners and (
        player["chased"] < 0.3 * player["running"]
    )
    kind = player["kind"]
    if player["still"] >= limits["idle"] or (kind == IDLE and player["still"] > limits["idle"] / 2):
        player["kind"] = IDLE
    elif player["still"] > limits["idle"] / 2 and kind == FINE:
        player["kind"] = FINE  # soon idle, which says more
    elif is_ignored or is_shunned or (kind == LEFT_OUT and player["uninvolved"] > 0):
        player["kind"] = LEFT_OUT
    else:
        player["kind"] = FINE


@step
def _prey(
    tagger: int, first: int, end: int, xy: Records, velocity: Records, is_tagger: Records
) -> tuple[int, int]:
    """The rows of the nearest runner, and of the one being chased or -1."""
    nearest, chased, least, best = -1, -1, math.inf, -math.inf
    vx, vy = velocity[tagger, 0], velocity[tagger, 1]
    speed = math.sqrt(vx * vx + vy * vy) + 0.05
    for row in range(first, end):
        if not is_tagger[row]:
            dx, dy = xy[row, 0] - xy[tagger, 0], xy[row, 1] - xy[tagger, 1]
            distance = math.sqrt(dx * dx + dy * dy) + 1e-9
            aim = (vx * dx + vy * dy) / (speed * distance)
            if distance < least:
                nearest, least = row, distance
            if aim > _AIMED and aim - 0.15 * distance > best:
                chased, best = row, aim - 0.15 * distance
    return nearest, chased


@step
def _is_apart(one: int, first: int, end: int, xy: Records, distance: float) -> bool:
    for row in range(first, end):
        dx, dy = xy[row, 0] - xy[one, 0], xy[row, 1] - xy[one, 1]
        if row != one and dx * dx + dy * dy < distance * distance:
            return False
    return True


@kernel
def watch_play(
    players: Records,
    groups: Records,
    all_limits: Records,
    times: Records,
    starts: Records,
    slot: Records,
    xy: Records,
    steps: Records,
    velocity: Records,
    approach: Records,
    p_tagger: Records,
    is_tagger: Records,
    catches: Records,
    activity: Records,
) -> tuple[Records, Records]:
    """What is wrong with each row's player, and in which ticks the group ignores its roles."""
    kinds, astray = np.zeros(len(slot), np.int8), np.zeros(len(times), np.bool_)
    speed, group, limits = np.empty(len(slot)), groups[0], all_limits[0]
    is_chased, is_nearest = np.zeros(len(slot), np.bool_), np.zeros(len(slot), np.bool_)
    for tick in range(len(times)):
        first, end, dt = starts[tick], starts[tick + 1], min(steps[tick], _ABSENT_SECONDS)
        runners, tags = 0, 0
        for row in range(first, end):
            runners += not is_tagger[row]
            speed[row] = math.sqrt(velocity[row, 0] ** 2 + velocity[row, 1] ** 2)
        is_on = 0 < runners < end - first and steps[tick] <= _ABSENT_SECONDS
        for row in range(first, end):
            player = players[slot[row]]
            is_new = not is_on or times[tick] - player["seen"] > _ABSENT_SECONDS
            if is_new or player["is_tagger"] != is_tagger[row]:
                tags += is_tagger[row] and not is_new
                _begin_role(player, is_tagger[row], group)
            player["seen"] = times[tick]
            player["held"] += dt
            player["dry"] = 0.0 if catches[tick] else player["dry"] + dt
        if not is_on:
            group["astray"], group["is_astray"] = 0.0, False
            continue

        # A tagger who has had time to react, but whom the model does not believe.
        doubted, is_settled, is_lively = 0.0, True, False
        for row in range(first, end):
            player = players[slot[row]]
            if is_tagger[row] and player["held"] < limits["settling"]:
                is_settled, is_lively = False, True
            elif is_tagger[row]:
                nearest, chased = _prey(row, first, end, xy, velocity, is_tagger)
                is_nearest[nearest] = True
                if chased >= 0:
                    is_chased[chased] = True
                _judge_tagger(player, dt, approach[row], speed[row], speed[nearest], limits)
                doubted = max(doubted, (1 - p_tagger[row]) * (approach[row] < 0.3))
                is_lively |= player["speed"] > 2 * limits["still"] * player["weight"]
                if player["kind"] == FINE:
                    keep = math.exp(-dt / _PACE_SECONDS)
                    group["weight"] = keep * group["weight"] + dt
                    group["pace"] = keep * group["pace"] + dt * speed[row]

        pace, usurped = group["pace"] / (group["weight"] + 1e-9), 0.0
        for row in range(first, end):
            player = players[slot[row]]
            if is_tagger[row]:
                continue
            usurped += p_tagger[row] * (approach[row] > 0.2 and speed[row] > 0.5 * pace)
            player["tags_missed"] += tags
            # While the whole group rests, nobody stands out by resting.
            if (is_lively and activity[tick] == PLAYING) or player["kind"] != FINE:
                is_passed = is_nearest[row] or _is_apart(row, first, end, xy, limits["apart"])
                is_passed &= not is_chased[row]
                _judge_runner(
                    player, dt, speed[row], pace, is_chased[row], is_passed, runners, limits
                )

        if is_settled:
            strain = doubted * min(usurped, 1.0) - 0.06
            strain += 0.25 * (activity[tick] == HUDDLING and not is_lively)
            group["astray"] = min(max(group["astray"] + dt * strain, 0.0), limits["astray"])
        is_still_astray = group["is_astray"] and group["astray"] > limits["astray"] / 2
        astray[tick] = group["is_astray"] = is_still_astray or group["astray"] >= limits["astray"]
        for row in range(first, first if astray[tick] else end):
            kinds[row] = players[slot[row]]["kind"]
    return kinds, astray
