"""A hidden Markov filter over who is the tagger, and the phase that they are in."""

import math

import numpy as np

from native.compiling import Record, Records, kernel, step

PHASES = ("chasing", "tagging", "reversing")
_CHASING, _TAGGING, _REVERSING = range(3)

DYNAMICS = np.dtype(
    [
        ("meeting", float),  # metres, at which two players have half met
        ("blur", float),  # metres over which that changes
        # The rest are rates, a second. The first three are for each player met.
        ("lunge", float),  # from chasing to tagging
        ("tag", float),  # from tagging to the other's reversing
        ("pass_on", float),  # from reversing to the other's reversing
        ("miss", float),  # from tagging back to chasing
        ("react", float),  # from reversing to chasing
        ("unseen_tag", float),  # to anyone's reversing, at any distance
        ("doubt", float),  # to anyone's chasing
    ]
)
BELIEF = np.dtype([("seen", float), ("phases", float, 3)])

_REMEMBERED_SECONDS = 5.0
_NEWCOMER = 0.3  # of an even share of the role
_LONGEST_STEP = 0.5  # no one tick is worth more seconds of evidence


@step
def _transitions(xy: Records, dt: float, rates: Record, chances: Records) -> None:
    """From row 3 * player + phase to the same of a column."""
    count = len(xy)
    unseen = (1 - math.exp(-rates["unseen_tag"] * dt)) / (count - 1)
    doubt = (1 - math.exp(-rates["doubt"] * dt)) / (count - 1)
    kept = max(1 - (count - 1) * (unseen + doubt), 0.0)
    miss, react = 1 - math.exp(-rates["miss"] * dt), 1 - math.exp(-rates["react"] * dt)
    for one in range(count):
        chasing, tagging, reversing = 3 * one + _CHASING, 3 * one + _TAGGING, 3 * one + _REVERSING
        met = 1e-12
        for other in range(count):
            dx, dy = xy[other, 0] - xy[one, 0], xy[other, 1] - xy[one, 1]
            beyond = (math.sqrt(dx * dx + dy * dy) - rates["meeting"]) / rates["blur"]
            meets = 0.0 if other == one or beyond > 12 else 1 / (1 + math.exp(beyond))
            chances[chasing, 3 * other + _REVERSING] = meets
            met += meets
        lunge = 1 - math.exp(-rates["lunge"] * met * dt)
        tag = 1 - math.exp(-rates["tag"] * met * dt)
        pass_on = 1 - math.exp(-rates["pass_on"] * met * dt)
        for other in range(count):
            share = kept * chances[chasing, 3 * other + _REVERSING] / met
            for phase, leaves in enumerate((lunge * tag, tag, pass_on)):
                row, is_other = 3 * one + phase, other != one
                chances[row, 3 * other + _CHASING] = doubt * is_other
                chances[row, 3 * other + _TAGGING] = 0.0
                chances[row, 3 * other + _REVERSING] = (unseen + share * leaves) * is_other
        chances[chasing, chasing] = kept * (1 - lunge)
        chances[chasing, tagging] = kept * lunge * (1 - tag)
        chances[tagging, chasing] = kept * (1 - tag) * miss
        chances[tagging, tagging] = kept * (1 - tag) * (1 - miss)
        chances[reversing, chasing] = kept * (1 - pass_on) * react
        chances[reversing, reversing] = kept * (1 - pass_on) * (1 - react)


@step
def _share_out(belief: Records, first: int, end: int, taggers: int) -> None:
    """Scale these rows to sum to `taggers`, with nobody above 1."""
    scale = 0.0
    for _ in range(taggers):
        left, rest = float(taggers), 1e-300
        for row in range(first, end):
            mass = belief[row, 0] + belief[row, 1] + belief[row, 2]
            left, rest = (left - 1, rest) if mass * scale > 1 else (left, rest + mass)
        scale = max(scale, left / rest)
    for row in range(first, end):
        factor = min(scale, 1 / (belief[row, 0] + belief[row, 1] + belief[row, 2] + 1e-300))
        for phase in range(3):
            belief[row, phase] *= factor


@kernel
def filter_roles(
    beliefs: Records,
    times: Records,
    steps: Records,
    starts: Records,
    slot: Records,
    xy: Records,
    scores: Records,
    dynamics: Records,
    taggers: int,
) -> tuple[Records, Records]:
    """Each row's chance of being a tagger in each phase: as foreseen, and given its tick.

    `scores` are log likelihood ratios for a second, and `steps` the seconds since the tick before.
    """
    foreseen, found = np.zeros((len(slot), 3)), np.zeros((len(slot), 3))
    chances = np.empty((0, 0))
    for tick, t in enumerate(times):
        first, end = starts[tick], starts[tick + 1]
        count, dt = end - first, min(steps[tick], _LONGEST_STEP)
        for row in range(first, end):
            known = beliefs[slot[row]]
            is_new = t - known["seen"] > _REMEMBERED_SECONDS
            for phase in range(3):
                fresh = _NEWCOMER / count * (phase == _CHASING)
                found[row, phase] = foreseen[row, phase] = fresh if is_new else known["phases"][phase]
        if count > taggers:
            if len(chances) < 3 * count:
                chances = np.empty((3 * count, 3 * count))
            _share_out(found, first, end, taggers)
            _transitions(xy[first:end], dt, dynamics[0], chances)
            for to in range(3 * count):
                total = 0.0
                for row in range(count):
                    for phase in range(3):
                        total += found[first + row, phase] * chances[3 * row + phase, to]
                foreseen[first + to // 3, to % 3] = total
            for row in range(first, end):
                for phase in range(3):
                    evidence = math.exp(min(max(scores[row, phase] * dt, -30.0), 30.0))
                    found[row, phase] = foreseen[row, phase] * evidence
            _share_out(found, first, end, taggers)
        for row in range(first, end):
            beliefs[slot[row]]["seen"] = t
            for phase in range(3):
                beliefs[slot[row]]["phases"][phase] = found[row, phase]
    return foreseen, found


@kernel
def smooth_roles(
    steps: Records,
    starts: Records,
    slot: Records,
    xy: Records,
    foreseen: Records,
    belief: Records,
    dynamics: Records,
    taggers: Records,
    slots: int,
) -> None:
    """Turns the filter's `belief` into one that also rests on all later ticks."""
    pull, pulled_at = np.ones((slots, 3)), np.zeros(slots, np.intp)
    chances = np.empty((0, 0))
    for tick in range(len(steps) - 1, -1, -1):
        first, end = starts[tick], starts[tick + 1]
        count = end - first
        if count <= taggers[tick]:
            continue
        for row in range(first, end):
            for phase in range(3 if pulled_at[slot[row]] == tick + 1 else 0):
                belief[row, phase] *= pull[slot[row], phase]
        _share_out(belief, first, end, taggers[tick])
        if steps[tick] > _REMEMBERED_SECONDS:
            continue
        if len(chances) < 3 * count:
            chances = np.empty((3 * count, 3 * count))
        _transitions(xy[first:end], min(steps[tick], _LONGEST_STEP), dynamics[0], chances)
        for state in range(3 * count):
            total = 0.0
            for row in range(first, end):
                for phase in range(3):
                    gain = belief[row, phase] / (foreseen[row, phase] + 1e-300)
                    total += chances[state, 3 * (row - first) + phase] * gain
            pull[slot[first + state // 3], state % 3] = total
            pulled_at[slot[first + state // 3]] = tick
