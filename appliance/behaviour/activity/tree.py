"""Inference in a dynamical systems tree: an aggregating chain of modes, over switching leaves."""

from typing import NamedTuple

import numpy as np

from native.activity.mean_field import HIDDEN, JOINT, sweep
from native.activity.models import Tree
from native.arrays import Floats, Indices


class Posterior(NamedTuple):
    modes: Floats  # step, mode
    mode_pairs: Floats  # step, mode before, mode
    switches: Floats  # leaf, step, switch
    switch_pairs: Floats  # leaf, step, switch before, switch
    means: Floats  # leaf, step, hidden
    moments: Floats  # of (hidden before, hidden, 1), summed as a tree's motions are indexed

    @classmethod
    def undecided(cls, leaves: int, steps: int, modes: int, switches: int) -> "Posterior":
        return cls(
            np.full((steps, modes), 1 / modes),
            np.zeros((steps, modes + 1, modes)),
            np.full((leaves, steps, switches), 1 / switches),
            np.zeros((leaves, steps, switches + 1, switches)),
            np.zeros((leaves, steps, HIDDEN)),
            np.zeros((leaves, 2, switches, JOINT * JOINT)),
        )


def infer(
    tree: Tree, observed: Floats, starts: Indices, sweeps: int, posterior: Posterior | None = None
) -> tuple[Floats, Posterior]:
    """Each sequence's lower bound on its log likelihood. A given posterior is improved in place.

    `observed` is indexed by leaf, step and feature. Sequence n is steps starts[n] to starts[n + 1].
    """
    if posterior is None:
        _, modes, _, switches = tree.switch_odds.shape
        posterior = Posterior.undecided(len(observed), observed.shape[1], modes, switches)
    centred, views = observed - tree.views[:, None, :, -1], tree.views[..., :-1]
    weighted = views / tree.view_noises[..., None]
    constants = (centred**2 @ (1 / tree.view_noises[..., None])).sum(axis=(0, 2))
    constants += np.log(2 * np.pi * tree.view_noises).sum()
    logs = np.log(tree.switch_odds), np.log(tree.mode_odds)
    terms = centred @ weighted, views.mT @ weighted, _forms(tree), *logs
    pulls, precisions, forms, switch_logs, mode_logs = map(np.ascontiguousarray, terms)
    for _ in range(sweeps):
        posterior.moments[:] = 0.0
        bounds = sweep(starts, (pulls, precisions, forms, switch_logs, mode_logs), (*posterior,))
    return bounds - np.add.reduceat(constants, starts[:-1]) / 2, posterior


def _forms(tree: Tree) -> Floats:
    """Each motion's log density as a quadratic form in (hidden before, hidden, 1), flattened."""
    identity = np.broadcast_to(np.eye(HIDDEN), tree.motion_noises.shape)
    misses = np.concatenate([-tree.motions[..., :-1], identity, -tree.motions[..., -1:]], axis=-1)
    forms: Floats = misses.mT @ np.linalg.solve(tree.motion_noises, misses)
    forms[..., -1, -1] += np.linalg.slogdet(2 * np.pi * tree.motion_noises)[1]
    return forms.reshape(*forms.shape[:-2], -1)
