"""How each player moves, found without ids: a place continues the nearest path."""

import math

import numpy as np

from native.arrays import Record, Records
from native.compiling import step

MOST_PLAYERS = 100

SIGHTING = np.dtype(
    [("x", np.float64), ("y", np.float64), ("rival", np.bool_), ("tagger", np.bool_)], align=True
)
MOVER = np.dtype(
    [
        *((name, np.float64) for name in ("x", "y", "seen", "age")),
        *((name, np.float64) for name in ("vx", "vy", "slow_vx", "slow_vy", "effort")),
        *((name, np.bool_) for name in ("rival", "tagger", "present")),
    ],
    align=True,
)

_QUICK_SECONDS, _SLOW_SECONDS = 0.2, 1.0  # over which velocities are averaged
_KEPT_SECONDS = 0.7  # someone unseen for less than this is still part of the group
_GATE, _TOP_SPEED = 0.5, 10.0


@step
def gain(elapsed: float, age: float, seconds: float) -> float:
    """Of a moving average that began `age` ago, and knows nothing from before."""
    return math.expm1(-elapsed / seconds) / math.expm1(-age / seconds)


@step
def _move(mover: Record, t: float, sighting: Record) -> None:
    elapsed = t - mover.seen
    mover.age += elapsed
    vx, vy = (sighting.x - mover.x) / elapsed, (sighting.y - mover.y) / elapsed
    quick, slow = gain(elapsed, mover.age, _QUICK_SECONDS), gain(elapsed, mover.age, _SLOW_SECONDS)
    mover.vx += quick * (vx - mover.vx)
    mover.vy += quick * (vy - mover.vy)
    mover.slow_vx += slow * (vx - mover.slow_vx)
    mover.slow_vy += slow * (vy - mover.slow_vy)
    mover.effort += slow * (math.hypot(mover.vx, mover.vy) - mover.effort)


@step
def _cost(mover: Record, t: float, sighting: Record) -> float:
    elapsed = t - mover.seen
    miss_x = sighting.x - mover.x - mover.vx * min(elapsed, _KEPT_SECONDS)
    miss_y = sighting.y - mover.y - mover.vy * min(elapsed, _KEPT_SECONDS)
    miss2 = miss_x**2 + miss_y**2
    fits = mover.rival == sighting.rival and miss2 < (_GATE + _TOP_SPEED * elapsed) ** 2
    return float(miss2) if fits else math.inf


@step
def follow(movers: Records, count: int, t: float, sightings: Records) -> tuple[int, bool]:
    """Bring the first `count` movers up to t, which is later.

    Gives their new number, and whether a runner has just become a tagger in a tagger's place.
    """
    is_new = np.ones(len(sightings), np.bool_)
    costs = np.empty((count, len(sightings)))
    for one in range(count):
        movers[one].present = False
        for other in range(len(sightings)):
            costs[one, other] = _cost(movers[one], t, sightings[other])
    promoted = released = False
    for _ in range(min(count, len(sightings))):
        least, row, column = math.inf, -1, -1
        for one in range(count):
            if not movers[one].present:
                for other in range(len(sightings)):
                    if costs[one, other] < least and is_new[other]:
                        least, row, column = costs[one, other], one, other
        if row < 0:
            break
        is_new[column] = False
        promoted |= sightings[column].tagger and not movers[row].tagger
        released |= movers[row].tagger and not sightings[column].tagger
        _move(movers[row], t, sightings[column])
        _place(movers[row], t, sightings[column])
    kept = 0
    for one in range(count):
        if t - movers[one].seen < _KEPT_SECONDS:
            movers[kept] = movers[one]
            kept += 1
    for other in range(len(sightings)):
        if is_new[other] and kept < len(movers):
            mover = movers[kept]
            mover.vx = mover.vy = mover.slow_vx = mover.slow_vy = mover.effort = mover.age = 0.0
            _place(mover, t, sightings[other])
            kept += 1
    return kept, promoted and released


@step
def _place(mover: Record, t: float, sighting: Record) -> None:
    mover.x, mover.y, mover.seen, mover.present = sighting.x, sighting.y, t, True
    mover.rival, mover.tagger = sighting.rival, sighting.tagger
