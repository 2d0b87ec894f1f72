"""The moments at which a tracker may have gone wrong, the most doubtful first."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from appliance.model.clips import Clip
from native.arrays import Complexes, Floats, Indices

_CLOSE = 0.8  # metres, within which two players may be confused
_JUMP = 0.35  # metres from where a player was heading, which no step explains
_SPANS = (0.0, 0.15, 0.35)  # seconds over which paths are compared; the first is a single row
_NOISE = 0.03  # metres, and twice as much again for each tenth of a second
_APART_SECONDS = 0.5  # after which two players meet anew
_EDGE_SECONDS, _BRIEF_SECONDS = 1.0, 1.0
_RETURN_SECONDS, _RETURN_METRES = 3.0, 2.0


class Doubt(NamedTuple):
    score: float  # from 0 to 1. It ranks, and is no probability
    kind: str  # swap, close, jump, break, brief, starts or ends
    t: float
    rows: tuple[int, ...]  # one of each track concerned, so that it outlasts a change of ids


def find_doubts(clip: Clip) -> list[Doubt]:
    return sorted([*_meetings(clip), *_ends(clip)], reverse=True)


def _paths(clip: Clip, seconds: float) -> tuple[Complexes, Complexes]:
    """Two places for each row, by its track before it and by its track from it on."""
    place = clip.xy @ np.array([1, 1j])
    before, after = np.tile(place, (2, 2, 1))
    for rows in (rows for rows in clip.player_rows if len(rows) > 2):
        t, own, n = clip.t[rows], place[rows], np.arange(len(rows))
        span = max(seconds, float(np.median(np.diff(t))))
        last, then = t[np.maximum(n - 1, 0)], own[np.maximum(n - 1, 0)]
        came = (then - np.interp(last - span, t, own)) / span
        goes = (np.interp(t + span, t, own) - own) / span
        # Each side says where the player is at this row, and where they were or will be.
        before[:, rows] = then + came * np.minimum(t - last, span), came * span
        after[:, rows] = own, goes * span
    return before, after


def _meetings(clip: Clip) -> Iterator[Doubt]:
    """A swap shows as two paths that would each be smoother with the other's future."""
    paths = [_paths(clip, seconds) for seconds in _SPANS]
    jumps = np.abs(paths[0][0][0] - paths[0][1][0])
    has_jumped = jumps > max(_JUMP, 8 * float(np.median(jumps)))
    pairs = np.vstack(
        [
            _pairs(clip, np.arange(len(clip.t)), _CLOSE),
            _pairs(clip, np.flatnonzero(has_jumped), 100.0),
        ]
    )
    one, other = pairs.T
    gains = []
    for seconds, (before, after) in zip(_SPANS, paths, strict=True):
        kept, swapped = (
            (np.abs(before[:, one] - after[:, a]) + np.abs(before[:, other] - after[:, b])).sum(0)
            for a, b in ((one, other), (other, one))
        )
        gains.append((kept - swapped) / (kept + swapped + _NOISE * (2 + 20 * seconds)))
    gain = np.maximum(gains[0], np.mean(gains, axis=0))
    gap = np.hypot(*(clip.xy[one] - clip.xy[other]).T)
    score = 0.45 + 0.45 * gain + 0.1 * np.maximum(1 - gap / _CLOSE, 0)
    key = clip.player[one] * len(clip.ids) + clip.player[other]
    is_explained = np.zeros(len(clip.t), bool)
    # Two who stay close for long may be swapped more than once.
    likely = np.flatnonzero(gain > 0)
    swaps = likely[_best_of_each(key[likely], clip.t[one[likely]], score[likely])]
    for best in {*_best_of_each(key, clip.t[one], score), *swaps.tolist()}:
        rows = int(one[best]), int(other[best])
        if gain[best] > 0 or gap[best] < _CLOSE:
            is_explained[[*rows]] |= gain[best] > 0
            kind = "swap" if gain[best] > 0 else "close"
            yield Doubt(float(score[best]), kind, float(clip.t[rows[0]]), rows)
    rows_ = np.flatnonzero(has_jumped)
    for row in rows_[
        _best_of_each(clip.player[rows_], clip.t[rows_], jumps[rows_] + 1e9 * is_explained[rows_])
    ]:
        if not is_explained[row]:
            yield Doubt(0.5, "jump", float(clip.t[row]), (int(row),))


def _pairs(clip: Clip, rows: Indices, reach: float) -> Indices:
    """Of these rows, each two that share an instant and are within reach."""
    points = np.column_stack([clip.xy[rows], 2 * reach * clip.frame[rows]])
    return np.asarray(rows[KDTree(points).query_pairs(reach, output_type="ndarray")])


def _best_of_each(key: Indices, t: Floats, score: Floats) -> list[int]:
    """The best in each unbroken spell of one key."""
    order = np.lexsort((t, key))
    is_new = (np.diff(key[order]) != 0) | (np.diff(t[order]) > _APART_SECONDS)
    edges = [0, *(np.flatnonzero(is_new) + 1), len(order)] if len(order) else []
    return [int(order[a + score[order[a:b]].argmax()]) for a, b in pairwise(edges)]


def _ends(clip: Clip) -> Iterator[Doubt]:
    """A track that ends may go on under the id of one that starts nearby."""
    t, tracks = clip.t, [rows for rows in clip.player_rows if len(rows)]
    firsts, continued = np.array([rows[0] for rows in tracks]), set()
    for first, last in sorted((int(rows[0]), int(rows[-1])) for rows in tracks):
        gaps = np.hypot(*(clip.xy[firsts] - clip.xy[last]).T)
        gaps[(np.abs(t[firsts] - t[last] - 1) > _RETURN_SECONDS - 1) | (t[firsts] <= t[first])] = (
            np.inf
        )
        if gaps.min() < _RETURN_METRES:
            continued.add(successor := int(firsts[gaps.argmin()]))
            yield Doubt(0.6, "break", float(t[successor]), (last, successor))
        elif t[last] - t[first] < _BRIEF_SECONDS < t[-1] - t[0]:
            yield Doubt(0.55, "brief", float(t[first]), (first,))
            continue
        elif t[last] < t[-1] - _EDGE_SECONDS:
            yield Doubt(0.4, "ends", float(t[last]), (last,))
        if t[first] > t[0] + _EDGE_SECONDS and first not in continued:
            yield Doubt(0.4, "starts", float(t[first]), (first,))
