"""A hidden Markov filter over who is the tagger, their phase, and the group's habit.

A habit is how close players come before a tag, which differs between games and is learnt from the
switches seen. A player's states are laid out as `habit * len(PHASES) + phase`.
"""

import math

import numpy as np

from native.arrays import Record, Records
from native.compiling import kernel, step

# A reversal takes two phases, so that it lasts about a second and is seldom much shorter.
PHASES = ("chasing", "tagging", "tagged", "reversing")
_CHASING, _TAGGING, _TAGGED, _REVERSING = range(4)
_PHASES = len(PHASES)

HABIT = np.dtype(
    [
        ("fewest_players", float),  # in a group that has this habit
        ("most_players", float),
        ("meeting", float),  # metres, at which two players have half met
        ("blur", float),  # metres over which that changes
        # The rest are rates, a second. The first three are for each player met.
        ("lunge", float),  # from chasing to tagging
        ("tag", float),  # from tagging to the other's being tagged
        ("pass_on", float),  # the same, from reversing
        ("miss", float),  # from tagging back to chasing
        ("notice", float),  # from tagged to reversing
        ("react", float),  # from reversing to chasing
        ("unseen_tag", float),  # to anyone's being tagged, at any distance
    ]
)

_REMEMBERED_SECONDS = 5.0  # for which an absent player's belief is kept
_HABIT_SECONDS = 100.0
# A lone pair may only be following, so the habits with tags start at this against the first.
_UNPROVEN = 0.03
_NEWCOMER = 0.3  # of an even share of the role
_SUREST = 1e-3  # one of several taggers keeps this chance of being a runner
_LONGEST_STEP = 0.5  # no one tick is worth more seconds of evidence


@step
def _chance(rate: float, dt: float) -> float:
    return 1 - math.exp(-rate * dt)


@step
def _transitions(
    xy: Records, free: Records, dt: float, habit: Record, own: Records, passes: Records
) -> None:
    """`own[player, phase]` is the chance of each next phase, and lastly of passing the role on by
    a meeting. `passes[player]` shares that among the others, as far as they are `free`."""
    farthest = max(habit["meeting"] + 8 * habit["blur"], 0.0) ** 2
    miss, notice = _chance(habit["miss"], dt), _chance(habit["notice"], dt)
    react = _chance(habit["react"], dt)
    for one in range(len(xy)):
        met = 1e-12
        for other in range(len(xy)):
            dx, dy = xy[other, 0] - xy[one, 0], xy[other, 1] - xy[one, 1]
            passes[one, other] = 0.0
            if other != one and dx * dx + dy * dy < farthest:
                beyond = (math.sqrt(dx * dx + dy * dy) - habit["meeting"]) / habit["blur"]
                passes[one, other] = free[other] / (1 + math.exp(beyond))
                met += passes[one, other]
        for other in range(len(xy)):
            passes[one, other] *= 1 / met
        lunge = tag = pass_on = 0.0
        if met > 1e-6:
            lunge, tag = _chance(habit["lunge"] * met, dt), _chance(habit["tag"] * met, dt)
            pass_on = _chance(habit["pass_on"] * met, dt)
        own[one, _CHASING, _CHASING] = 1 - lunge
        own[one, _CHASING, _TAGGING] = lunge * (1 - tag)
        own[one, _CHASING, _PHASES] = lunge * tag
        own[one, _TAGGING, _CHASING] = (1 - tag) * miss
        own[one, _TAGGING, _TAGGING] = (1 - tag) * (1 - miss)
        own[one, _TAGGING, _PHASES] = tag
        own[one, _TAGGED, _TAGGED] = 1 - notice
        own[one, _TAGGED, _REVERSING] = notice
        own[one, _REVERSING, _CHASING] = (1 - pass_on) * react
        own[one, _REVERSING, _REVERSING] = (1 - pass_on) * (1 - react)
        own[one, _REVERSING, _PHASES] = pass_on


@step
def _total(belief: Records, row: int) -> float:
    total = 1e-300
    for state in range(belief.shape[1]):
        total += belief[row, state]
    return total


@kernel
def _share_out(belief: Records, taggers: int) -> None:
    """Scale the rows to sum to `taggers`, with nobody above 1."""
    scale = 0.0
    for _ in range(taggers):
        left, rest = float(taggers), 1e-300
        for row in range(len(belief)):
            mass = _total(belief, row)
            left, rest = (left - 1, rest) if mass * scale > 1 else (left, rest + mass)
        scale = max(scale, left / rest)
    for row in range(len(belief)):
        factor = min(scale, 1 / _total(belief, row))
        for state in range(belief.shape[1]):
            belief[row, state] *= factor


@step
def _free(belief: Records, taggers: int) -> Records:
    """Each player's chance of being a runner, given that another is a tagger."""
    free = np.ones(len(belief))
    for row in range(len(belief) if taggers > 1 else 0):
        free[row] = max(1 - _total(belief, row), _SUREST)
    return free


@step
def _weigh_odds(found: Records, free: Records, taggers: int) -> None:
    """Scales each player's odds, `found` against `free`, so that the chances sum to `taggers`."""
    odds = np.empty(len(found))
    for row in range(len(found)):
        odds[row] = _total(found, row) / free[row]
    scale = 1.0
    for _ in range(50):  # Newton's method, on the scale's logarithm
        excess, slope = -float(taggers), 1e-12
        for row in range(len(found)):
            chance = scale * odds[row] / (1 + scale * odds[row])
            excess, slope = excess + chance, slope + chance * (1 - chance)
        if abs(excess) < 1e-9:
            break
        scale *= math.exp(min(max(-excess / slope, -1.5), 1.5))
    for row in range(len(found)):
        for state in range(found.shape[1]):
            found[row, state] *= scale / (free[row] * (1 + scale * odds[row]))


@step
def _drift(belief: Records, dt: float) -> None:
    """Between habits. It is symmetric, so it serves in both directions of time."""
    habits, share = belief.shape[1] // _PHASES, dt / _HABIT_SECONDS
    for row in range(len(belief)):
        for phase in range(_PHASES):
            mean = 0.0
            for habit in range(habits):
                mean += belief[row, habit * _PHASES + phase] / habits
            for habit in range(habits):
                state = habit * _PHASES + phase
                belief[row, state] += share * (mean - belief[row, state])


@kernel
def _move(
    xy: Records,
    free: Records,
    dt: float,
    habits: Records,
    source: Records,
    target: Records,
    is_forward: bool,
    own: Records,
    passes: Records,
) -> None:
    """Apply a tick's transitions to `source`, or backward their transpose. Adds to `target`."""
    count = len(xy)
    for number in range(len(habits)):
        if not habits[number]["fewest_players"] <= count <= habits[number]["most_players"]:
            continue
        _transitions(xy, free, dt, habits[number], own, passes)
        first, unseen = number * _PHASES, _chance(habits[number]["unseen_tag"], dt)
        for one in range(count):
            by_meeting = anyhow = 0.0
            if is_forward:
                for phase in range(_PHASES):
                    mass = source[one, first + phase]
                    by_meeting += (1 - unseen) * mass * own[one, phase, _PHASES]
                    anyhow += unseen * mass / (count - 1)
                    for to in range(_PHASES):
                        target[one, first + to] += (1 - unseen) * mass * own[one, phase, to]
                for other in range(count):
                    gift = by_meeting * passes[one, other] + anyhow * (other != one)
                    target[other, first + _TAGGED] += gift
            else:
                for other in range(count):
                    by_meeting += passes[one, other] * source[other, first + _TAGGED]
                    anyhow += (other != one) * source[other, first + _TAGGED] / (count - 1)
                for phase in range(_PHASES):
                    pull = own[one, phase, _PHASES] * by_meeting
                    for to in range(_PHASES):
                        pull += own[one, phase, to] * source[one, first + to]
                    target[one, first + phase] += (1 - unseen) * pull + unseen * anyhow


@step
def _workspace(starts: Records) -> tuple[Records, Records]:
    most = 0
    for tick in range(len(starts) - 1):
        most = max(most, starts[tick + 1] - starts[tick])
    return np.zeros((most, _PHASES, _PHASES + 1)), np.zeros((most, most))


@kernel
def filter_roles(
    kept: Records,
    seen: Records,
    times: Records,
    steps: Records,
    starts: Records,
    slot: Records,
    xy: Records,
    scores: Records,
    habits: Records,
    taggers: Records,
) -> tuple[Records, Records]:
    """Each row's chance of being a tagger in each state: as foreseen, and given its tick.

    `kept` is each slot's belief, as of `seen`. `scores` are each phase's log likelihood ratio for a
    second, and `steps` the seconds since the tick before.
    """
    states = kept.shape[1]
    foreseen, found = np.zeros((len(slot), states)), np.zeros((len(slot), states))
    own, passes = _workspace(starts)
    for tick in range(len(times)):
        first, end, dt = starts[tick], starts[tick + 1], min(steps[tick], _LONGEST_STEP)
        fresh = _NEWCOMER / (end - first) / len(habits)
        for row in range(first, end):
            is_known = times[tick] - seen[slot[row]] <= _REMEMBERED_SECONDS
            for state in range(states):
                share = fresh * (state % _PHASES == _CHASING)
                if state >= _PHASES and end - first == 2 and steps[tick] > _REMEMBERED_SECONDS:
                    share *= _UNPROVEN
                found[row, state] = kept[slot[row], state] if is_known else share
        if end - first > taggers[tick]:
            now, ahead = found[first:end], foreseen[first:end]
            _share_out(now, taggers[tick])
            _move(
                xy[first:end], _free(now, taggers[tick]), dt, habits, now, ahead, True, own, passes
            )
            _drift(ahead, dt)
            for row in range(first, end):
                for phase in range(_PHASES):
                    evidence = math.exp(min(max(scores[row, phase] * dt, -30.0), 30.0))
                    for state in range(phase, states, _PHASES):
                        found[row, state] = foreseen[row, state] * evidence
            if taggers[tick] == 1:
                _share_out(now, 1)
            else:
                _weigh_odds(now, _free(ahead, taggers[tick]), taggers[tick])
        for row in range(first, end):
            seen[slot[row]] = times[tick]
            for state in range(states):
                kept[slot[row], state] = found[row, state]
    return foreseen, found


@kernel
def smooth_roles(
    pull: Records,
    pulled_at: Records,
    first_tick: int,
    steps: Records,
    starts: Records,
    slot: Records,
    xy: Records,
    foreseen: Records,
    belief: Records,
    habits: Records,
    taggers: Records,
) -> None:
    """Makes the filter's `belief` rest on all later ticks too. It uses up `foreseen`.

    Blocks come last first. `pull` is what the ticks from `pulled_at` on say of each slot.
    """
    states = belief.shape[1]
    own, passes = _workspace(starts)
    for tick in range(len(steps) - 1, -1, -1):
        first, end, dt = starts[tick], starts[tick + 1], min(steps[tick], _LONGEST_STEP)
        if end - first <= taggers[tick]:
            continue
        for row in range(first, end):
            for state in range(states if pulled_at[slot[row]] == first_tick + tick + 1 else 0):
                belief[row, state] *= pull[slot[row], state]
        _share_out(belief[first:end], taggers[tick])
        if steps[tick] > _REMEMBERED_SECONDS:
            continue
        gain, pulled = foreseen[first:end], np.zeros((end - first, states))
        free = _free(gain, taggers[tick])
        for row in range(first, end):
            for state in range(states):
                foreseen[row, state] = belief[row, state] / (foreseen[row, state] + 1e-300)
        _drift(gain, dt)
        _move(xy[first:end], free, dt, habits, gain, pulled, False, own, passes)
        for row in range(first, end):
            pulled_at[slot[row]] = first_tick + tick
            for state in range(states):
                pull[slot[row], state] = pulled[row - first, state]


@kernel
def score_gradients(
    slots: int,
    steps: Records,
    starts: Records,
    slot: Records,
    xy: Records,
    foreseen: Records,
    found: Records,
    habits: Records,
    taggers: Records,
    slopes: Records,
) -> Records:
    """Back-propagation through `filter_roles`, from a loss's slope in each row's probability."""
    states = found.shape[1]
    out, later = np.zeros((len(slot), _PHASES)), np.zeros((slots, states))
    own, passes = _workspace(starts)
    for tick in range(len(steps) - 1, -1, -1):
        first, end, dt = starts[tick], starts[tick + 1], min(steps[tick], _LONGEST_STEP)
        if end - first <= taggers[tick]:
            continue
        free, is_one = _free(foreseen[first:end], taggers[tick]), taggers[tick] == 1
        sums, pulled = np.zeros(end - first), np.zeros((end - first, states))
        shared, spread = 0.0, 1e-9  # their ratio is what keeps the probabilities' sum fixed
        for row in range(first, end):
            for state in range(states):
                later[slot[row], state] += slopes[row]
                sums[row - first] += later[slot[row], state] * found[row, state]
            rest = 1.0 if is_one else 1 - _total(found, row)
            shared, spread = shared + sums[row - first] * rest, spread + _total(found, row) * rest
        gain = np.empty((end - first, states))
        for row in range(first, end):
            n, chance, mean = row - first, _total(found, row), shared / spread
            by_free = 0.0
            if not is_one:
                by_free = (free[n] > _SUREST) * (sums[n] - mean * chance) * (1 - chance) / free[n]
                mean = sums[n] + mean * (1 - chance)
            for state in range(states):
                slope = found[row, state] * (later[slot[row], state] - mean)
                out[row, state % _PHASES] += slope * dt
                gain[n, state] = slope / (foreseen[row, state] + 1e-300) + by_free
        if steps[tick] <= _REMEMBERED_SECONDS:
            _drift(gain, dt)
            _move(xy[first:end], free, dt, habits, gain, pulled, False, own, passes)
        for row in range(first, end):
            for state in range(states):
                later[slot[row], state] = pulled[row - first, state]
    return out
