"""Classifying by the tree with the highest bound: section 5.1 of the group paper."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from appliance.behaviour.activity.paper_features import first_settled, paper_features
from appliance.behaviour.activity.play import SLACK, Play
from appliance.behaviour.activity.tree import infer
from native.activity.models import Dst
from native.arrays import Floats, Indices

_SWEEPS = 3
_LOOKS_A_WINDOW = 8  # between which the last label stands
_BATCH_STEPS, _THREADS = 5000, 8


def label(model: Dst, play: Play) -> Indices:
    """Labels each instant by the window that ends at it."""
    features, looks = _features(model, play), play.every(model.window / _LOOKS_A_WINDOW)
    back = model.step * np.arange(window_steps(model.window, model.step))[::-1]
    ends = play.times[looks]

    def best_at(batch: Floats) -> Indices:
        times = batch[:, None] - back
        begun = times > play.times[0] - SLACK
        starts = np.append(0, np.cumsum(begun.sum(axis=1)))
        return _best(model, features[play.at(times[begun])], starts)

    batches = np.array_split(ends, min(1 + len(ends) * len(back) // _BATCH_STEPS, len(ends)))
    with ThreadPoolExecutor(_THREADS) as threads:
        return np.concatenate(list(threads.map(best_at, batches))).take(np.cumsum(looks) - 1)


def classify(model: Dst, segments: Sequence[Play]) -> Indices:
    """Labels each segment as a whole, less its first window."""
    sequences = [
        _features(model, one)[stepped(one, first_settled(one, model.window), None, model.step)]
        for one in segments
    ]
    return _best(model, np.concatenate(sequences), np.cumsum([0, *map(len, sequences)]))


def window_steps(window: float, step: float) -> int:
    return max(round(window / step), 2)


def stepped(play: Play, first: int, end: int | None, step: float) -> Indices:
    """The instants of a span at the model's own rate, since its motions are for one step."""
    times = play.times[first:end]
    return play.at(np.arange(times[0], times[-1] + SLACK, step))


def _features(model: Dst, play: Play) -> Floats:
    return (paper_features(play, model.window) - model.mean) / model.scale


def _best(model: Dst, features: Floats, starts: Indices) -> Indices:
    observed = np.ascontiguousarray(features.swapaxes(0, 1))
    bounds = np.array([infer(tree, observed, starts, _SWEEPS)[0] for tree in model.trees()])
    best: Indices = bounds.argmax(axis=0)
    return best
