"""Variational EM for a dynamical systems tree.

Each M step is the exact maximum within floors on variances and odds, and each E step goes on from
the last posterior. So the bound cannot fall.
"""

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.stats import rankdata

from appliance.behaviour.activity.tree import Posterior, infer
from native.activity.mean_field import HIDDEN, JOINT
from native.activity.models import Tree
from native.arrays import Flags, Floats, Indices

# Features are standardised. A sign is often constant, and would otherwise be fitted without limit.
_LEAST_VIEW_NOISE, _LEAST_MOTION_NOISE, _LEAST_ODDS = 0.05, 0.01, 1e-3
_LEAST_WEIGHT = 1e-3  # steps, under which a switch keeps its motion
_SETTLED = 1e-4  # gain in the bound, for each step of each leaf
_BEFORE, _NOW = [*range(HIDDEN), JOINT - 1], list(range(HIDDEN, 2 * HIDDEN))


def learn_tree(
    observed: Floats, starts: Indices, modes: int = 2, switches: int = 2, rounds: int = 30
) -> tuple[Tree, list[float]]:
    """The tree, and the bound after each round. The sequences are laid out as for `infer`."""
    posterior, tree = _first_guess(observed, starts, modes, switches), None
    bounds: list[float] = []
    while True:
        tree = _maximise(tree, observed, posterior)
        bounds.append(float(infer(tree, observed, starts, 1, posterior)[0].sum()))
        gain = bounds[-1] - bounds[-2] if len(bounds) > 1 else np.inf
        if len(bounds) >= rounds or gain < _SETTLED * observed[..., 0].size:
            return tree, bounds


def _maximise(tree: Tree | None, observed: Floats, posterior: Posterior) -> Tree:
    moments = posterior.moments.reshape(*posterior.moments.shape[:-1], JOINT, JOINT)
    weights = moments[..., -1:, -1:]
    is_used = weights > _LEAST_WEIGHT
    averages = moments / np.maximum(weights, _LEAST_WEIGHT)
    cross = _block(averages, _NOW, _BEFORE)
    motions = cross @ np.linalg.pinv(_block(averages, _BEFORE, _BEFORE), hermitian=True)
    variances, axes = np.linalg.eigh(_block(averages, _NOW, _NOW) - motions @ cross.mT)
    noises = axes * np.maximum(variances, _LEAST_MOTION_NOISE)[..., None, :] @ axes.mT

    hidden, seen = [*_NOW, JOINT - 1], observed.mT @ _with_one(posterior.means)
    views = seen @ np.linalg.pinv(_block(moments.sum(axis=(1, 2)), hidden, hidden), hermitian=True)
    misses = ((observed**2).sum(axis=1) - (views * seen).sum(axis=2)) / observed.shape[1]

    leaves, steps, *pair = posterior.switch_pairs.shape
    switchings = posterior.modes.T @ posterior.switch_pairs.reshape(leaves, steps, -1)
    return Tree(
        _odds(posterior.mode_pairs.sum(axis=0)),
        _odds(switchings.reshape(leaves, -1, *pair)),
        np.where(is_used, motions, tree.motions if tree else 0.0),
        np.where(is_used, noises, tree.motion_noises if tree else np.eye(HIDDEN)),
        views,
        np.maximum(misses, _LEAST_VIEW_NOISE),
    )


def _block(matrices: Floats, rows: list[int], columns: list[int]) -> Floats:
    return matrices[..., rows, :][..., columns]


def _with_one(vectors: Floats) -> Floats:
    return np.concatenate([vectors, np.ones_like(vectors[..., :1])], axis=-1)


def _odds(counts: Floats) -> Floats:
    """The likeliest odds of which none is under the floor."""
    counts, floored = counts + 1e-200, np.zeros(counts.shape, bool)
    for _ in range(counts.shape[-1]):
        free = np.where(floored, 0.0, counts)
        left = 1 - _LEAST_ODDS * floored.sum(axis=-1, keepdims=True)
        odds = np.where(floored, _LEAST_ODDS, left * free / free.sum(axis=-1, keepdims=True))
        floored |= odds < _LEAST_ODDS
    return odds


def _first_guess(observed: Floats, starts: Indices, modes: int, switches: int) -> Posterior:
    """Hidden states are principal components. Switches and modes go from calm to lively."""
    leaves, steps, _ = observed.shape
    centred = observed - observed.mean(axis=1, keepdims=True)
    means = centred @ np.linalg.eigh(centred.mT @ centred)[1][..., -HIDDEN:]
    is_later = ~np.isin(np.arange(steps), starts)
    before = np.roll(means, 1, axis=1) * is_later[:, None]
    changes = np.linalg.norm(means - before, axis=2) * is_later
    liveliness = uniform_filter1d(changes, 9, axis=1)
    mode, switch = _graded(liveliness.mean(axis=0), modes), _graded(liveliness, switches)
    joint = _with_one(np.concatenate([before, means], axis=2))
    doubt = _LEAST_VIEW_NOISE * np.diag([1.0] * (JOINT - 1) + [0.0])
    moments = np.zeros((leaves, 2, switches, JOINT, JOINT))
    for kind, k in np.ndindex(2, switches):
        weights = switch[..., k, None] * (is_later == kind)[:, None]
        moments[:, kind, k] = (weights * joint).mT @ joint + weights.sum(axis=1)[..., None] * doubt
    moments[:, 0, :, :HIDDEN] = moments[:, 0, :, :, :HIDDEN] = 0.0
    return Posterior(
        mode,
        _paired(mode, is_later),
        switch,
        _paired(switch, is_later),
        np.ascontiguousarray(means),
        moments.reshape(leaves, 2, switches, -1),
    )


def _graded(values: Floats, grades: int) -> Floats:
    """Nearly all the belief on each value's quantile."""
    grade = (rankdata(values, "ordinal", axis=-1).astype(int) - 1) * grades // values.shape[-1]
    return np.ascontiguousarray(0.9 * np.eye(grades)[grade] + 0.1 / grades)


def _paired(singles: Floats, is_later: Flags) -> Floats:
    before = _with_one(np.roll(singles, 1, axis=-2) * is_later[:, None])
    before[..., -1] = ~is_later
    return np.ascontiguousarray(before[..., None] * singles[..., None, :])
