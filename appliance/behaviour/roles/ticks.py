"""What every model takes: instants at which each player on the field has a position."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from appliance.model.clips import Clip
from native.arrays import Floats, Indices

HOLD_SECONDS = 0.3  # for so long, a player without a row is taken to move on as before

_SHORTEST = 0.03  # faster tracks are thinned to a tick in each such span
_BLOCK_TICKS = 2000


class Ticks(NamedTuple):
    """One tick in play, or all of a clip's. Tick k has rows `starts[k]` to `starts[k + 1]`."""

    times: Floats
    starts: Indices
    slot: Indices  # where a model keeps what it knows of this row's player
    xy: Floats

    @property
    def tick(self) -> Indices:
        return np.repeat(np.arange(len(self.times)), np.diff(self.starts))

    def blocks(self, size: int = _BLOCK_TICKS) -> Iterator[tuple["Ticks", slice, slice]]:
        """Splits these ticks to bound a model's memory. Each part comes with its two slices."""
        for first in range(0, len(self.times), size):
            span, starts = slice(first, first + size), self.starts[first : first + size + 1]
            rows = slice(starts[0], starts[-1])
            part = Ticks(self.times[span], starts - starts[0], self.slot[rows], self.xy[rows])
            yield part, span, rows

    def slot_rows(self) -> list[Indices]:
        order = np.argsort(self.slot, kind="stable")
        return np.split(order, np.flatnonzero(np.diff(self.slot[order])) + 1)


class Resampled(NamedTuple):
    ticks: Ticks
    rows: Indices  # for each row of the clip, the row of `ticks` that answers for it
    origins: Indices  # for each row of `ticks`, the newest row of the clip that it rests on


def resample(clip: Clip) -> Resampled:
    """Puts all players on shared ticks, each from rows no later than itself."""
    is_tick = np.diff(np.floor((clip.times - clip.times[0]) / _SHORTEST), prepend=-1) > 0
    for rows in clip.player_rows:
        arrivals = np.diff(clip.t[rows], prepend=-np.inf) > HOLD_SECONDS
        is_tick[clip.frame[rows[arrivals]]] = True
    times = clip.times[is_tick]
    held = [_held(clip, rows, times) for rows in clip.player_rows if len(rows)]
    tick, origins, xy = map(np.concatenate, zip(*held, strict=True))
    order = np.argsort(tick, kind="stable")
    tick, origins, xy = tick[order], origins[order], xy[order]
    slot, slots = clip.player[origins], len(clip.ids)
    newest_tick = np.cumsum(is_tick)[clip.frame] - 1
    answers = np.searchsorted(tick * slots + slot, newest_tick * slots + clip.player)
    starts = np.searchsorted(tick, np.arange(len(times) + 1))
    return Resampled(Ticks(times, starts, slot, xy), answers, origins)


def _held(clip: Clip, rows: Indices, times: Floats) -> tuple[Indices, Indices, Floats]:
    t, xy = clip.t[rows], clip.xy[rows]
    # Each row is the newest for a run of ticks, of which those soon after it count.
    firsts = np.searchsorted(times, t)
    ends = np.searchsorted(times, np.minimum(t + 2 * HOLD_SECONDS, np.append(t[1:], np.inf)))
    newest = np.repeat(np.arange(len(t)), ends - firsts)
    ticks = np.arange(len(newest)) + (ends - np.cumsum(ends - firsts))[newest]
    is_held = times[ticks] - t[newest] <= HOLD_SECONDS
    ticks, newest = ticks[is_held], newest[is_held]
    earlier = np.maximum(np.searchsorted(t, t[newest] - _SHORTEST, side="right") - 1, 0)
    share = (times[ticks] - t[newest]) / np.maximum(t[newest] - t[earlier], _SHORTEST)
    return ticks, rows[newest], xy[newest] + share[:, None] * (xy[newest] - xy[earlier])
