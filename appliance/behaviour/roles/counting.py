"""How many taggers there are, from how the likeliest few have behaved of late."""

from typing import NamedTuple

import numpy as np

from appliance.behaviour.roles.temporal import Observer
from appliance.behaviour.roles.ticks import Ticks
from native.arrays import Floats, Indices
from native.roles.network import shipped

MOST = 3

_RANKING_SECONDS, _WINDOW_SECONDS, _SAMPLE_SECONDS = 1.5, 40.0, 0.25
_SURE = np.array([0.85, 0.0, 0.96, 0.96])  # how likely each number must be, to be taken up
_LEAST_SECONDS = 3.0


class Count(NamedTuple):
    """For each tick."""

    taggers: Indices
    p_any: Floats


def count_taggers(ticks: Ticks, looks_ahead: bool) -> Count:
    times, summaries = summarise(ticks)
    chances = shipped("count").chances(summaries).astype(float)
    chances[times - times[0] < _LEAST_SECONDS] = np.eye(MOST + 1)[1]
    # A number stands until another is sure, so that it does not flicker.
    is_decided = chances.max(axis=1) > _SURE[chances.argmax(axis=1)]
    taggers = chances.argmax(axis=1)[np.maximum.accumulate(is_decided * np.arange(len(times)))]
    at = np.searchsorted(times, ticks.times + looks_ahead * _WINDOW_SECONDS / 2, "right") - 1
    most = np.maximum(np.diff(ticks.starts) - 1, 1)
    return Count(np.minimum(taggers[at], most), 1 - chances[at, 0])


def summarise(ticks: Ticks) -> tuple[Floats, Floats]:
    """A few times a second, a row that sums up the window before it."""
    network, observer = shipped("evidence"), Observer(int(ticks.slot.max()) + 1)
    is_sampled = np.diff((ticks.times - ticks.times[0]) // _SAMPLE_SECONDS, prepend=-1) > 0
    is_kept, scores, units = is_sampled[ticks.tick], [], []
    for block, _, rows in ticks.blocks():
        cues = observer.observe(block).cues
        scores.append(network.scores(cues)[:, 0])
        units.append(network.units(cues[is_kept[rows]]))
    score, t = np.concatenate(scores).astype(float), ticks.times[ticks.tick]
    for own in ticks.slot_rows():
        score[own] = _trailing_means(t[own], score[own, None], _RANKING_SECONDS)[:, 0]
    times, players = ticks.times[is_sampled], np.diff(ticks.starts)[is_sampled]
    score, unit, firsts = score[is_kept], np.concatenate(units), np.cumsum(players) - players
    order = np.lexsort((-score, np.repeat(firsts, players)))
    best = order[firsts[:, None] + np.minimum(np.arange(MOST + 1), players[:, None] - 1)]
    usual = np.add.reduceat(np.column_stack([score, unit]), firsts) / players[:, None]
    lead = score[best] - usual[:, :1]
    parts = lead, lead**2, *unit[best[:, :MOST]].swapaxes(0, 1), usual, players[:, None] ** -0.5
    # Part by part, since each copy of the whole takes 30 MB for an hour of play.
    means = [_trailing_means(times, part, _WINDOW_SECONDS) for part in parts]
    return times, np.column_stack([*means, np.log1p(np.minimum(times - times[0], _WINDOW_SECONDS))])


def _trailing_means(t: Floats, rows: Floats, seconds: float) -> Floats:
    sums = np.cumsum(np.vstack([np.zeros(rows.shape[1]), rows]), axis=0)
    firsts, ends = np.searchsorted(t, t - seconds), np.arange(1, len(t) + 1)
    return np.asarray((sums[ends] - sums[firsts]) / (ends - firsts)[:, None])
