"""Boosted trees on features of the group as a whole, and a causal filter over the classes."""

from collections.abc import Iterator, Sequence

import numpy as np

from appliance.behaviour.activity.play import Floats, Indices, Play
from native.activity_models import Invariant
from native.compiling import Records
from native.forest import filter_scores, forest_scores
from native.group_features import MEMORY, describe
from native.group_motion import MOST_PLAYERS, MOVER

_BATCH = 4096  # instants, which bounds the memory


class Describer:
    """Features of one group, for any number of further instants at a time."""

    def __init__(self) -> None:
        self._movers, self._memory = np.zeros(2 * MOST_PLAYERS, MOVER), np.zeros(1, MEMORY)

    def rows(self, times: Floats, starts: Indices, sightings: Records) -> Floats:
        return describe(times, starts, sightings, self._movers, self._memory)


class Believer:
    """The belief in each class, for any number of further instants at a time."""

    def __init__(self, model: Invariant) -> None:
        self._model, self._t = model, -np.inf
        self._belief = np.full(len(model.classes), 1 / len(model.classes))

    def beliefs(self, times: Floats, rows: Floats) -> Floats:
        model, elapsed = self._model, times - np.append(self._t, times[:-1])
        self._t = times[-1]
        scores = forest_scores(rows, model.features, model.thresholds, model.leaves)
        return filter_scores(elapsed, scores, model.rates, self._belief)


def described(play: Play) -> Iterator[tuple[slice, Floats]]:
    """Batches of instants, with their features."""
    describer = Describer()
    for first in range(0, len(play.times), _BATCH):
        batch, starts = slice(first, first + _BATCH), play.starts[first : first + _BATCH + 1]
        yield batch, describer.rows(play.times[batch], starts, play.sightings)


def beliefs(model: Invariant, play: Play) -> Floats:
    believer = Believer(model)
    return np.vstack([believer.beliefs(play.times[batch], rows) for batch, rows in described(play)])


def label(model: Invariant, play: Play) -> Indices:
    best: Indices = beliefs(model, play).argmax(axis=1)
    return best


def classify(model: Invariant, segments: Sequence[Play]) -> Indices:
    """Each segment by its mean belief."""
    return np.array([beliefs(model, one).mean(axis=0).argmax() for one in segments])
