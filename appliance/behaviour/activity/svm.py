"""Classifying all players' features as one vector: section 5.2 of the group paper."""

from collections.abc import Sequence

import numpy as np

from appliance.behaviour.activity.paper_features import first_settled, paper_features
from appliance.behaviour.activity.play import Play
from native.activity.models import Svm
from native.arrays import Floats, Indices

_BATCH = 256  # instants, which bounds the memory


def margins(model: Svm, play: Play) -> Floats:
    """Each class's margin against all the others, at each instant."""
    features = (paper_features(play, model.window) - model.mean) / model.scale
    points, vectors = (rows.reshape(len(rows), -1) for rows in (features, model.vectors))
    lengths, parts = (vectors**2).sum(axis=1), []
    for batch in np.split(points, range(_BATCH, len(points), _BATCH)):
        distances = (batch**2).sum(axis=1)[:, None] + lengths - 2 * batch @ vectors.T
        kernel = np.exp(-model.gamma * np.maximum(distances, 0))
        parts.append(kernel @ model.weights + model.offsets)
    return np.concatenate(parts)


def label(model: Svm, play: Play) -> Indices:
    best: Indices = margins(model, play).argmax(axis=1)
    return best


def classify(model: Svm, segments: Sequence[Play]) -> Indices:
    """Labels each segment by a majority vote, after its first window."""
    votes = (label(model, one)[first_settled(one, model.window) :] for one in segments)
    return np.array([np.bincount(vote).argmax() for vote in votes])
