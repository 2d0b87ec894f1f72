"""A group described by numbers that depend on neither its order nor its size, nor the rate.

A row of features has three blocks: the group, its rivals, and its taggers. Each has measures of
the instant, and how they differ from their recent past. A stored model names features by their
place in the row, so a change to it needs a new model format.
"""

import math

import numpy as np
from numpy.typing import NDArray

from native.activity.motion import follow, gain
from native.arrays import Floats, Record, Records
from native.compiling import kernel, step

# Of each player.
_TRAITS = (
    *("x", "y", "vx", "vy", "slow_vx", "slow_vy", "ax", "ay"),
    *("x_soon", "y_soon", "x_later", "y_later", "aside_x", "aside_y"),
    *("speed", "effort", "off_centre", "outward", "neighbour", "opponent"),
)
_X, _Y, _VX, _VY, _SLOW_VX, _SLOW_VY, _AX, _AY = range(8)
_X_SOON, _Y_SOON, _X_LATER, _Y_LATER, _ASIDE_X, _ASIDE_Y = range(8, 14)
_SPEED, _EFFORT, _OFF_CENTRE, _OUTWARD, _NEIGHBOUR, _OPPONENT = range(14, 20)
_SOON, _LATER = 1.0, 2.5  # seconds ahead, at the present velocity
_RANKS = 5  # the least, the quartiles and the greatest
_OF_OUTERMOST = (_VX, _VY, _SLOW_VX, _SLOW_VY, _ASIDE_X, _ASIDE_Y, _SPEED)

# Of a side: some traits' means, the edges of the box around it, and its centre's speed.
_AVERAGED = (_X, _Y, _VX, _VY, *range(_ASIDE_X, len(_TRAITS)))
_MEASURES = (*(_TRAITS[trait] for trait in _AVERAGED), "x", "y", "x", "y", "pace")
_SPANS = (0.4, 1.2, 3.5, 10.0)  # seconds, of the moving averages
_PEAK_SPAN = 6.0  # over which a measure's highest and lowest are forgotten
_PASTS = len(_SPANS) + 2
_TAG_MEASURES = 5

_SIDE_NAMES = (
    *_MEASURES * (1 + _PASTS),
    *(name for name in _TRAITS for _ in range(_RANKS + 1)),
    *["outermost"] * 4 * len(_OF_OUTERMOST),
)
NAMES = (*_SIDE_NAMES * 2, *["tag"] * (_TAG_MEASURES * (1 + _PASTS) + 2), "size", "age")
"""What each feature is made from."""
PLACELESS = frozenset({*_TRAITS[_SPEED:], "pace", "tag", "size", "age"})
"""Those that stay the same when the play is moved or turned."""

FEATURES, _SIDE = len(NAMES), len(_SIDE_NAMES)
_TRAIT_COUNT, _MEASURE_COUNT = len(_TRAITS), len(_MEASURES)
_RANKED = _MEASURE_COUNT * (1 + _PASTS)
_OUTERMOST = _RANKED + _TRAIT_COUNT * (_RANKS + 1)

MEMORY = np.dtype(
    [
        ("t", np.float64),
        ("age", np.float64),  # seconds watched
        ("tagged_at", np.float64),  # as an age, or 0
        ("chased_for", np.float64),  # seconds from the tag before that one
        ("movers", np.int64),
        ("pasts", np.float64, (3, _PASTS, _MEASURE_COUNT)),
    ]
)


@step
def _nearest(movers: Records, one: int, rival: bool) -> float:
    least = math.inf
    for other in range(len(movers)):
        if other != one and movers[other].rival == rival:
            dx, dy = movers[other].x - movers[one].x, movers[other].y - movers[one].y
            least = min(least, dx * dx + dy * dy)
    return math.sqrt(least) if least < math.inf else 0.0


@step
def _own_traits(mover: Record, traits: Floats) -> None:
    traits[_X], traits[_Y], traits[_VX], traits[_VY] = mover.x, mover.y, mover.vx, mover.vy
    traits[_SLOW_VX], traits[_SLOW_VY] = mover.slow_vx, mover.slow_vy
    for axis in range(2):
        place, velocity = traits[_X + axis], traits[_VX + axis]
        traits[_AX + axis] = velocity - traits[_SLOW_VX + axis]
        traits[_X_SOON + axis] = place + _SOON * velocity
        traits[_X_LATER + axis] = place + _LATER * velocity
    traits[_SPEED], traits[_EFFORT] = math.hypot(mover.vx, mover.vy), mover.effort


@step
def _traits(movers: Records, rival: bool) -> Floats:
    """A row for each player of one side."""
    traits, size = np.empty((len(movers), _TRAIT_COUNT)), 0
    x = y = vx = vy = 0.0
    for one in range(len(movers)):
        mover = movers[one]
        if mover.rival == rival:
            _own_traits(mover, traits[size])
            traits[size, _NEIGHBOUR] = _nearest(movers, one, rival)
            traits[size, _OPPONENT] = _nearest(movers, one, not rival)
            x, y, vx, vy, size = x + mover.x, y + mover.y, vx + mover.vx, vy + mover.vy, size + 1
    for one in range(size):
        own = traits[one]
        dx, dy = own[_X] - x / size, own[_Y] - y / size
        own[_ASIDE_X], own[_ASIDE_Y], own[_OFF_CENTRE] = abs(dx), abs(dy), math.hypot(dx, dy)
        away = dx * (own[_VX] - vx / size) + dy * (own[_VY] - vy / size)
        own[_OUTWARD] = away / (own[_OFF_CENTRE] + 1e-6)
    return traits[:size]


@step
def _rank(traits: Floats, trait: int, order: NDArray[np.int64], quantiles: Floats) -> None:
    """Puts the players in order of a trait, and fills in its quantiles."""
    last = len(order) - 1
    for one in range(len(order)):
        value, place = traits[one, trait], one
        while place > 0 and traits[order[place - 1], trait] > value:
            order[place] = order[place - 1]
            place -= 1
        order[place] = one
    for rank in range(_RANKS):
        at = rank * last / (_RANKS - 1)
        low, high = traits[order[int(at)], trait], traits[order[min(int(at) + 1, last)], trait]
        quantiles[rank] = low + (at - int(at)) * (high - low)


@step
def _summarise(traits: Floats, block: Floats, is_wanted: bool) -> None:
    """Of an instant that is not wanted, only what the moving averages need."""
    order, column = np.empty(len(traits), np.int64), _OUTERMOST
    for trait in range(_TRAIT_COUNT):
        first, total = _RANKED + trait * (_RANKS + 1), 0.0
        for one in range(len(traits)):
            total += traits[one, trait]
        block[first + _RANKS] = total / len(traits)
        if is_wanted or trait <= _Y:
            _rank(traits, trait, order, block[first:])
        if trait <= _Y:
            for end in range(2):
                outermost = traits[order[-end]]
                block[len(_AVERAGED) + 2 * end + trait] = outermost[trait]
                for told in _OF_OUTERMOST:
                    block[column] = outermost[told]
                    column += 1
    for measure in range(len(_AVERAGED)):
        block[measure] = block[_RANKED + _AVERAGED[measure] * (_RANKS + 1) + _RANKS]
    block[_MEASURE_COUNT - 1] = math.hypot(block[_VX], block[_VY])


@step
def _taggers(movers: Records, block: Floats) -> None:
    """Means over the taggers: their speed, and the nearest runner's distance, speed and flight."""
    for one in range(len(movers)):
        least, speed, flight = math.inf, 0.0, 0.0
        for other in range(len(movers) if movers[one].tagger else 0):
            runner = movers[other]
            dx, dy = runner.x - movers[one].x, runner.y - movers[one].y
            distance = math.hypot(dx, dy)
            if distance < least and not runner.tagger:
                least, speed = distance, math.hypot(runner.vx, runner.vy)
                flight = (dx * runner.vx + dy * runner.vy) / (distance + 1e-6)
        if least < math.inf:
            block[0] += 1.0
            block[1] += math.hypot(movers[one].vx, movers[one].vy)
            block[2] += least
            block[3] += speed
            block[4] += flight
    taggers = max(block[0], 1.0)
    for measure in range(_TAG_MEASURES):
        block[measure] /= taggers


@step
def _compare(block: Floats, measures: int, pasts: Floats, elapsed: float, age: float) -> None:
    """Follows the block's first measures with their differences from each kind of past."""
    for past in range(_PASTS):
        share = gain(elapsed, age, _SPANS[past] if past < len(_SPANS) else _PEAK_SPAN)
        for one in range(measures):
            before = pasts[past, one] + share * (block[one] - pasts[past, one])
            if past >= len(_SPANS):
                before = max(before, block[one]) if past % 2 else min(before, block[one])
            pasts[past, one] = before
            block[(past + 1) * measures + one] = block[one] - before


@kernel
def describe(
    times: Floats,
    starts: NDArray[np.intp],
    sightings: Records,
    is_wanted: NDArray[np.bool_],
    movers: Records,
    memories: Records,
) -> Floats:
    """A row of features for each wanted instant, going on from the movers and the one memory.

    Times rise, and instant n has the sightings from starts[n] to starts[n + 1].
    """
    # The last row is for the instants that are not wanted.
    memory, rows, done = memories[0], np.zeros((is_wanted.sum() + 1, FEATURES)), 0
    for instant in range(len(times)):
        t, row = times[instant], rows[done if is_wanted[instant] else -1]
        seen = sightings[starts[instant] : starts[instant + 1]]
        done += is_wanted[instant]
        elapsed = t - memory.t if memory.age > 0 else 1e-3
        memory.t, memory.age = t, memory.age + elapsed
        count, is_tag = follow(movers, memory.movers, t, seen)
        memory.movers = count
        if is_tag:
            memory.chased_for, memory.tagged_at = memory.age - memory.tagged_at, memory.age
        for part in range(3):
            block = row[part * _SIDE :]
            if part < 2:
                traits = _traits(movers[:count], part == 1)
                if len(traits) == 0:
                    continue
                _summarise(traits, block, is_wanted[instant])
                if part == 0:
                    row[-2] = len(traits)
            else:
                block[:_TAG_MEASURES] = 0.0
                _taggers(movers[:count], block)
            measures = _MEASURE_COUNT if part < 2 else _TAG_MEASURES
            _compare(block, measures, memory.pasts[part], elapsed, memory.age)
        if memory.tagged_at > 0:
            row[-3] = max(_SPANS[-1] - (memory.age - memory.tagged_at), 0.0)
            row[-4] = min(memory.chased_for, _SPANS[-1]) * (row[-3] > 0)
        row[-1] = min(memory.age, _SPANS[2])
    return rows[:-1]
