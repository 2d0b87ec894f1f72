"""Trees and a linear model on features of the whole group, and a causal filter over classes.

Most of each class's share of the training data is taken out of its score, so that a common class is
not favoured. The weight of the scores and the filter's rates are chosen on play that a trial model
has not seen, for few errors and about as many changes as the truth has.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from appliance.behaviour.activity.play import Play
from native.activity.features import MEMORY, describe
from native.activity.forest import filter_scores, forest_scores
from native.activity.models import Invariant
from native.activity.motion import MOST_PLAYERS, MOVER
from native.arrays import Flags, Floats, Indices, Records

ANYWHERE = np.array([[-1e9, -1e9], [1e9, 1e9]])  # the area of a model that was told no places

_BATCH = 4096  # instants, which bounds the memory
_MOST_DEVIATIONS = 4.0


class FeatureExtractor:
    """Features of one group, for any number of further instants at a time."""

    def __init__(self) -> None:
        self._movers, self._memory = np.zeros(2 * MOST_PLAYERS, MOVER), np.zeros(1, MEMORY)

    def rows(self, times: Floats, starts: Indices, sightings: Records, is_wanted: Flags) -> Floats:
        return describe(times, starts, sightings, is_wanted, self._movers, self._memory)


class ActivityFilter:
    """The belief in each class, for any number of further instants at a time."""

    def __init__(self, model: Invariant) -> None:
        self._model, self._t = model, -np.inf
        self._belief = np.full(len(model.classes), 1 / len(model.classes))

    def beliefs(self, times: Floats, rows: Floats) -> Floats:
        model, elapsed = self._model, times - np.append(self._t, times[:-1])
        self._t = times[-1]
        scores = forest_scores(rows, model.features, model.thresholds, model.leaves)
        scores += standardised(rows, model.mean, model.scale) @ model.weights
        return filter_scores(elapsed, scores, model.rates, self._belief)


def standardised(rows: NDArray[Any], mean: NDArray[Any], scale: NDArray[Any]) -> Floats:
    """Standard scores, clipped so that an unseen extreme cannot carry the linear part far."""
    deviations: Floats = rows - mean
    deviations /= scale
    return deviations.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS, out=deviations)


def described(play: Play, is_wanted: Flags) -> Iterator[tuple[slice, Floats]]:
    """Batches of instants, with the features of those that are wanted."""
    extractor = FeatureExtractor()
    for first in range(0, len(play.times), _BATCH):
        batch, starts = slice(first, first + _BATCH), play.starts[first : first + _BATCH + 1]
        yield batch, extractor.rows(play.times[batch], starts, play.sightings, is_wanted[batch])


def beliefs(model: Invariant, play: Play) -> Floats:
    activity_filter = ActivityFilter(model)
    batches = described(play, np.ones(len(play.times), bool))
    return np.vstack([activity_filter.beliefs(play.times[batch], rows) for batch, rows in batches])


def label(model: Invariant, play: Play) -> Indices:
    best: Indices = beliefs(model, play).argmax(axis=1)
    return best


def classify(model: Invariant, segments: Sequence[Play]) -> Indices:
    """Labels each segment by its mean belief."""
    return np.array([beliefs(model, one).mean(axis=0).argmax() for one in segments])
