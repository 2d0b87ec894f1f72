"""Boosted trees from scikit-learn, as the arrays that the kernel walks."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier

from native.activity.forest import DEPTH, FORKS, LEAVES
from native.arrays import Indices


class Forest(NamedTuple):
    features: NDArray[np.int16]
    thresholds: NDArray[np.float32]
    leaves: NDArray[np.float32]


def booster(rounds: int, rows: int) -> Any:
    return HistGradientBoostingClassifier(
        max_iter=rounds,
        learning_rate=0.1,
        max_depth=DEPTH,
        max_features=0.1,
        max_bins=63,
        min_samples_leaf=min(40, 1 + rows // 100),
        l2_regularization=10.0,
        early_stopping=False,
        random_state=0,
    )


def grow_forest(rows: NDArray[Any], labels: Indices, columns: Indices, rounds: int) -> Forest:
    """Labels count from 0, and each occurs. `columns` says which features the rows hold."""
    return forest_of(booster(rounds, len(rows)).fit(rows, labels), columns)


def forest_of(fitted: Any, columns: Indices) -> Forest:
    """scikit-learn has no public way to these trees, so a test holds their scores to its own."""
    shape = len(fitted._predictors), len(fitted.classes_)
    forest = Forest(
        np.zeros((*shape, FORKS), np.int16),
        np.zeros((*shape, FORKS), np.float32),
        np.zeros((*shape, LEAVES), np.float32),
    )
    first = shape[1] - fitted.n_trees_per_iteration_  # two classes share one tree
    for number, trees in enumerate(fitted._predictors):
        for label, tree in enumerate(trees, first):
            level = tree.nodes[:1]
            for depth in range(DEPTH):
                at = number, label, slice(2**depth - 1, 2 ** (depth + 1) - 1)
                forest.features[at] = columns[level["feature_idx"]]
                forest.thresholds[at] = level["num_threshold"]
                # An early leaf is repeated on both sides.
                below = tree.nodes[np.column_stack([level["left"], level["right"]])]
                level = np.where(level["is_leaf"][:, None], level[:, None], below).ravel()
            forest.leaves[number, label] = level["value"]
    forest.leaves[0, first:] += fitted._baseline_prediction.reshape(-1, 1)
    return forest
