"""Training the group paper's two models."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.svm import SVC

from appliance.analysis.activity.tree_learning import learn_tree
from appliance.behaviour.activity.dst import stepped, window_steps
from appliance.behaviour.activity.paper_features import labelled_features, paper_features
from appliance.behaviour.activity.play import Play
from native.activity.models import Dst, Svm, Tree
from native.arrays import Floats

_C = 10.0  # the paper's
_MOST_SVM_FRAMES = 15_000  # the paper's size. The time grows with the square of it
_MOST_TREE_STEPS = 50_000
_SHORTEST_STEP = 0.04  # the paper's


def train_svm(plays: Sequence[Play], window: float, basics: dict[str, Any]) -> Svm:
    features, labels = labelled_features(plays, window)
    mean, scale = _scaling(features)
    stride = -(-len(labels) // _MOST_SVM_FRAMES)
    kept = np.concatenate([np.flatnonzero(labels == name)[::stride] for name in basics["classes"]])
    features, labels = (features[kept] - mean) / scale, labels[kept]
    gamma, weights, offsets = 1 / mean.size, np.zeros((len(kept), len(basics["classes"]))), []
    for column, name in enumerate(basics["classes"]):
        machine = SVC(C=_C, gamma=gamma).fit(features.reshape(len(kept), -1), labels == name)
        weights[machine.support_, column] = machine.dual_coef_[0]
        offsets.append(machine.intercept_[0])
    supports = weights.any(axis=1)
    return Svm(
        **basics,
        window=window,
        mean=mean,
        scale=scale,
        gamma=gamma,
        vectors=features[supports],
        weights=weights[supports],
        offsets=np.array(offsets),
    )


def train_dst(plays: Sequence[Play], window: float, basics: dict[str, Any]) -> Dst:
    """Segments are cut into windows, since a tree is later asked about windows from anywhere."""
    step = max(float(np.median([play.period for play in plays])), _SHORTEST_STEP)
    pieces: dict[str, list[Floats]] = {name: [] for name in basics["classes"]}
    for play in plays:
        features = paper_features(play, window)
        for first, end in play.segments():
            steps = features[stepped(play, first, end, step)]
            count = max(len(steps) // window_steps(window, step), 1)
            pieces[play.labels[first]] += np.array_split(steps, count)
    mean, scale = _scaling(np.concatenate([one for many in pieces.values() for one in many]))
    trees = []
    for many in pieces.values():
        kept = many[:: -(-sum(map(len, many)) // _MOST_TREE_STEPS)]
        observed = np.ascontiguousarray(((np.concatenate(kept) - mean) / scale).swapaxes(0, 1))
        trees.append(learn_tree(observed, np.cumsum([0, *map(len, kept)]))[0])
    arrays = dict(zip(Tree._fields, map(np.stack, zip(*trees, strict=True)), strict=True))
    return Dst(**basics, window=window, mean=mean, scale=scale, step=step, **arrays)


def _scaling(features: Floats) -> tuple[Floats, Floats]:
    spread = features.std(axis=0)
    return features.mean(axis=0), np.where(spread > 1e-9, spread, 1.0)
