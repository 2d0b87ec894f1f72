"""Each player's recent past: velocities from positions, and running medians."""

import numpy as np

from native.arrays import Records
from native.compiling import kernel, step

FORGET_SECONDS = 1.5  # after a longer gap, a player starts afresh

_DEPTH = 32  # rows remembered, which is over half a second at the fastest tick rate

PAST = np.dtype(
    [("count", np.int64), ("t", np.float64, _DEPTH), ("value", np.float64, (_DEPTH, 2))]
)


@step
def _remember(past: Records, t: float, first: float, second: float) -> None:
    if past["count"] and t - past["t"][(past["count"] - 1) % _DEPTH] > FORGET_SECONDS:
        past["count"] = 0
    at = past["count"] % _DEPTH
    past["t"][at], past["value"][at, 0], past["value"][at, 1] = t, first, second
    past["count"] += 1


@kernel
def velocities(
    pasts: Records, times: Records, starts: Records, slot: Records, xy: Records, spans: Records
) -> Records:
    """Each row's mean velocity over each of the last `spans` seconds, or over what there is."""
    out = np.zeros((len(slot), len(spans), 2))
    for tick, t in enumerate(times):
        for row in range(starts[tick], starts[tick + 1]):
            past = pasts[slot[row]]
            _remember(past, t, xy[row, 0], xy[row, 1])
            newest, count = past["count"] - 1, min(past["count"], _DEPTH)
            back = 1
            for n in range(len(spans) if count > 1 else 0):
                while back < count - 1 and t - past["t"][(newest - back) % _DEPTH] < spans[n]:
                    back += 1
                old, new = (newest - back) % _DEPTH, (newest - back + 1) % _DEPTH
                then = max(t - spans[n], past["t"][old])
                share = (then - past["t"][old]) / (past["t"][new] - past["t"][old])
                for axis in range(2):
                    was = past["value"][old, axis]
                    was += share * (past["value"][new, axis] - was)
                    out[row, n, axis] = (xy[row, axis] - was) / (t - then)
    return out


@kernel
def running_median(
    pasts: Records, times: Records, starts: Records, slot: Records, values: Records, span: float
) -> Records:
    """Over each player's rows of the last `span` seconds."""
    out, ordered = np.empty(len(slot)), np.empty(_DEPTH)
    for tick, t in enumerate(times):
        for row in range(starts[tick], starts[tick + 1]):
            past, size = pasts[slot[row]], 0
            _remember(past, t, values[row], 0.0)
            while size < min(past["count"], _DEPTH):
                at = (past["count"] - 1 - size) % _DEPTH
                if t - past["t"][at] > span:
                    break
                place = size
                while place and ordered[place - 1] > past["value"][at, 0]:
                    ordered[place] = ordered[place - 1]
                    place -= 1
                ordered[place] = past["value"][at, 0]
                size += 1
            out[row] = (ordered[(size - 1) // 2] + ordered[size // 2]) / 2
    return out
