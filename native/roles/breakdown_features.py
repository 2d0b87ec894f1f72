"""How each player has behaved in their role, beside how the group usually does."""

import math

import numpy as np

from native.arrays import Record, Records
from native.compiling import kernel, step
from native.roles.cues import CUES

# None is negative, so that their logarithms turn a ratio to the group's habit into a difference.
# The opponent is the nearest player in the other role.
SIGNALS = (
    "speed",
    "travel",  # speed over seconds, in which a tracker's noise and swaying cancel
    "still",
    "expected_travel",  # of this group's runners, at this distance from their opponent
    "toward_opponent",
    "from_opponent",
    "near",
    "travel_when_near",
    "flight_when_near",
    "opponent_speed",
    "opponent_comes",
    "opponent_goes",
    "is_nearest",  # of all in this role, to the opponent
    "is_chased",
    "aims_at_anyone",
    "aims_at_one_who_flees",
    "accelerates_toward",
    "p_tagger",
    "usurped",  # a runner is recognised as the tagger, and heads for someone
)
_COUNT = len(SIGNALS)
TRAVEL, IS_CHASED = SIGNALS.index("travel"), SIGNALS.index("is_chased")
_AIMS, _HUNTS, _SPURTS = map(
    CUES.index, ("aims_at_anyone", "aims_at_one_who_flees", "accelerates_toward")
)

# A row of conduct holds the signals' fading means, five times over, and then three more values.
_OWN_SECONDS = (2.5, 8.0)
_LATELY, _FRESH_TAGGERS, _RUNNERS = range(3)  # the group's: the first is of its taggers
_GROUP_SECONDS = (5.0, 30.0, 30.0)
HELD, _RUNNER_COUNT, _HABIT_KNOWN = range(5 * _COUNT, 5 * _COUNT + 3)
WIDTH = _HABIT_KNOWN + 1
OWN_TRAVEL, TAGGERS_TRAVEL = _COUNT + TRAVEL, (2 + _LATELY) * _COUNT + TRAVEL
OWN_SPEED, USUAL_SPEED = _COUNT, (2 + _FRESH_TAGGERS) * _COUNT
RUNNERS_TRAVEL = (2 + _RUNNERS) * _COUNT + TRAVEL
PREY_SPEED = _COUNT + SIGNALS.index("opponent_speed")
USURPED = (2 + _LATELY) * _COUNT + SIGNALS.index("usurped")

_BANDS, _BAND = 12, 0.4  # of distance, in metres
ABSENT_SECONDS = 1.0  # after which a player is judged afresh
_FRESH_SECONDS = 6.0  # only a tagger's first count as habit, or a long trouble would become it
_LONGEST_HELD = 20.0
_AIMED = 0.8  # the cosine within which a tagger heads for someone

# Each row of fading sums ends with their weight.
PLAYER = np.dtype(
    [
        ("seen", float),
        ("is_tagger", bool),
        ("held", float),  # seconds in this role
        ("trail", complex, 2),  # the position, as fading means over a short and a long time
        ("sums", float, (2, _COUNT + 1)),
    ]
)
GROUP = np.dtype([("sums", float, (3, _COUNT + 1)), ("travel", float, (_BANDS, 2))])


@step
def _add(sums: Records, signals: Records, weight: float) -> None:
    for n in range(len(signals)):
        sums[n] += weight * signals[n]
    sums[-1] += weight


@step
def _fade(sums: Records, dt: float, seconds: float) -> None:
    keep = math.exp(-dt / seconds)
    for n in range(len(sums)):
        sums[n] *= keep


@step
def _write_means(sums: Records, out: Records, part: int) -> None:
    for n in range(_COUNT):
        out[part * _COUNT + n] = sums[n] / (sums[-1] + 1e-9)


@step
def _length(vector: complex) -> float:
    return math.sqrt(vector.real**2 + vector.imag**2)


@step
def _cosine(velocity: complex, offset: complex) -> float:
    """It shrinks as the player slows, since a heading then says little."""
    along = velocity.real * offset.real + velocity.imag * offset.imag
    return along / ((_length(velocity) + 0.2) * (_length(offset) + 1e-9))


@step
def _opponents(row: int, place: Records, velocity: Records, is_tagger: Records) -> tuple[int, int]:
    """The nearest in the other role, and the one being headed for or -1."""
    nearest, chased, least, best = -1, -1, math.inf, -math.inf
    for other in range(len(place)):
        if is_tagger[other] != is_tagger[row]:
            offset = place[other] - place[row]
            distance, aim = _length(offset), _cosine(velocity[row], offset)
            if distance < least:
                nearest, least = other, distance
            if aim > _AIMED and aim - 0.15 * distance > best:
                chased, best = other, aim - 0.15 * distance
    return nearest, chased


@step
def _follow(player: Record, t: float, dt: float, place: complex, is_tagger: bool) -> None:
    """A `dt` of 0 starts the player afresh."""
    is_new, trail = dt == 0 or t - player["seen"] > ABSENT_SECONDS, player["trail"]
    trail[0] = place if is_new else place + (trail[0] - place) * math.exp(-dt / 0.3)
    trail[1] = place if is_new else trail[0] + (trail[1] - trail[0]) * math.exp(-dt / 0.6)
    has_changed = is_new or player["is_tagger"] != is_tagger
    player["seen"], player["is_tagger"] = t, is_tagger
    player["held"] = 0.0 if has_changed else player["held"] + dt
    for n in range(2):
        _fade(player["sums"][n], math.inf if has_changed else dt, _OWN_SECONDS[n])


@kernel
def sum_up_conduct(
    players: Records,
    groups: Records,
    times: Records,
    starts: Records,
    slot: Records,
    places: Records,  # complex, as are the velocities
    steps: Records,
    velocities: Records,
    cues: Records,
    p_tagger: Records,
    roles: Records,
) -> Records:
    """WIDTH values for each row. HELD is 0 as a role begins, and without a tagger or a runner."""
    out, group = np.zeros((len(slot), WIDTH), np.float32), groups[0]
    nearest, chased = np.empty(len(slot), np.intp), np.empty(len(slot), np.intp)
    signals = np.empty(_COUNT)
    for tick in range(len(times)):
        first, end = starts[tick], starts[tick + 1]
        place, velocity, is_tagger = places[first:end], velocities[first:end], roles[first:end]
        runners, usurped = 0, 0.0
        for n in range(end - first):
            nearest[n], chased[n] = _opponents(n, place, velocity, is_tagger)
            if not is_tagger[n]:
                runners += 1
                usurped += p_tagger[first + n] * cues[first + n, _AIMS]
        is_on = 0 < runners < end - first and steps[tick] <= ABSENT_SECONDS
        dt = steps[tick] if is_on else 0.0
        for n in range(end - first):
            _follow(players[slot[first + n]], times[tick], dt, place[n], is_tagger[n])
        if not is_on:
            continue
        for n in range(3):
            _fade(group["sums"][n], dt, _GROUP_SECONDS[n])
        for n in range(_BANDS):
            _fade(group["travel"][n], dt, 2 * _GROUP_SECONDS[_RUNNERS])

        for n in range(end - first):
            row, other = first + n, nearest[n]
            player, offset = players[slot[row]], place[other] - place[n]
            travel = _length(player["trail"][0] - player["trail"][1]) / 0.6
            toward, comes = _cosine(velocity[n], offset), _cosine(velocity[other], -offset)
            near = 1 / (1 + (_length(offset) / 1.8) ** 4)
            usual = group["travel"][min(int(_length(offset) / _BAND), _BANDS - 1)]
            values = (
                _length(velocity[n]),
                travel,
                1 / (1 + (travel / 0.15) ** 4),
                usual[0] / (usual[1] + 1e-9),
                max(toward, 0.0),
                max(-toward, 0.0),
                near,
                near * travel,
                near * max(-toward, 0.0),
                _length(velocity[other]),
                near * max(comes, 0.0),
                near * max(-comes, 0.0),
                1.0 * (nearest[other] == n),
                1.0 * (chased[other] == n),
                cues[row, _AIMS],
                cues[row, _HUNTS],
                max(cues[row, _SPURTS], 0.0),
                p_tagger[row],
                usurped,
            )
            for k in range(_COUNT):
                signals[k] = values[k]
            for k in range(2):
                _add(player["sums"][k], signals, dt)
                _write_means(player["sums"][k], out[row], k)
            if is_tagger[n]:
                _add(group["sums"][_LATELY], signals, dt)
                _add(group["sums"][_FRESH_TAGGERS], signals, dt * (player["held"] < _FRESH_SECONDS))
            else:
                _add(group["sums"][_RUNNERS], signals, dt)
                _add(usual, signals[TRAVEL : TRAVEL + 1], dt)

        for row in range(first, end):
            for k in range(3):
                _write_means(group["sums"][k], out[row], 2 + k)
            out[row, HELD] = min(players[slot[row]]["held"], _LONGEST_HELD)
            out[row, _RUNNER_COUNT] = runners
            out[row, _HABIT_KNOWN] = group["sums"][_RUNNERS, -1] / runners
    return out
