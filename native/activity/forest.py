"""Boosted trees that score activities, and a filter that weighs their scores over time."""

import math

import numpy as np
from numpy.typing import NDArray

from native.arrays import Floats
from native.compiling import kernel

DEPTH = 4
FORKS, LEAVES = 2**DEPTH - 1, 2**DEPTH

# Neighbouring instants say much the same, so evidence counts by time and not by instant.
_EVIDENCE_SECONDS, _MOST_EVIDENCE = 0.12, 2.0


@kernel
def forest_scores(
    rows: Floats,
    features: NDArray[np.int16],
    thresholds: NDArray[np.float32],
    leaves: NDArray[np.float32],
) -> Floats:
    """Each row's log odds of each class.

    Trees are indexed by round and class. Each is complete, with fork n above 2n + 1 and 2n + 2,
    so no stored number can lead a walk astray.
    """
    scores, last = np.zeros((len(rows), leaves.shape[1])), rows.shape[1] - 1
    for row in range(len(rows)):
        for tree in range(len(leaves)):
            for label in range(leaves.shape[1]):
                node = 0
                for _ in range(DEPTH):
                    column = min(max(features[tree, label, node], 0), last)
                    value = np.float32(rows[row, column])  # as in training
                    node = 2 * node + 1 + (value > thresholds[tree, label, node])
                scores[row, label] += leaves[tree, label, node - FORKS]
    return scores


@kernel
def filter_scores(elapsed: Floats, scores: Floats, rates: Floats, belief: Floats) -> Floats:
    """The belief in each class after each instant. `belief` is moved on with them.

    rates[a, b] is how often a second class a gives way to b.
    """
    classes = len(belief)
    beliefs = np.zeros((len(scores), classes))
    for instant in range(len(scores)):
        after, best, total = beliefs[instant], -math.inf, 0.0
        for one in range(classes):
            best, leaving = max(best, scores[instant, one]), 1e-12
            for other in range(classes):
                leaving += rates[one, other]
            stays = math.exp(-leaving * elapsed[instant])
            after[one] += belief[one] * stays
            for other in range(classes):
                after[other] += belief[one] * (1 - stays) * rates[one, other] / leaving
        evidence = min(elapsed[instant] / _EVIDENCE_SECONDS, _MOST_EVIDENCE)
        for one in range(classes):
            after[one] = (after[one] + 1e-12) * math.exp(evidence * (scores[instant, one] - best))
            total += after[one]
        for one in range(classes):
            belief[one] = after[one] = after[one] / total
    return beliefs
