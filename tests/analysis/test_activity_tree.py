from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

from appliance.analysis.activity.tree_learning import learn_tree
from appliance.behaviour.activity.tree import infer
from native.activity.mean_field import HIDDEN
from native.activity.models import Tree


def random_tree(rng, leaves, modes, switches):
    roots = rng.normal(0, 0.4, (leaves, 2, switches, HIDDEN, HIDDEN))
    return Tree(
        rng.dirichlet(np.ones(modes), modes + 1),
        rng.dirichlet(np.ones(switches), (leaves, modes, switches + 1)),
        rng.normal(0, 0.4, (leaves, 2, switches, HIDDEN, HIDDEN + 1)),
        roots @ roots.mT + 0.1 * np.eye(HIDDEN),
        rng.normal(size=(leaves, 5, HIDDEN + 1)),
        rng.uniform(0.1, 0.5, (leaves, 5)),
    )


def known_tree(rng, leaves=4):
    """Each leaf drifts calmly or swirls, and mostly does what the mode says."""
    motions = np.zeros((leaves, 2, 2, HIDDEN, HIDDEN + 1))
    motions[:, 1, 0, :, :-1] = 0.97 * np.eye(HIDDEN)
    motions[:, 1, 1, :, :-1] = 0.95 * np.array([[0.8, -0.6, 0], [0.6, 0.8, 0], [0, 0, 0.5]])
    noises = np.array([[1.0, 1.0], [0.05, 0.4]])[..., None, None] * np.eye(HIDDEN)
    calm = np.array([[0.99, 0.01], [0.4, 0.6], [0.5, 0.5]])
    return Tree(
        np.array([[0.98, 0.02], [0.02, 0.98], [0.5, 0.5]]),
        np.tile([calm, calm[[1, 0, 2], ::-1]], (leaves, 1, 1, 1)),
        motions,
        np.tile(noises, (leaves, 1, 1, 1, 1)),
        rng.normal(size=(leaves, 5, HIDDEN + 1)),
        np.full((leaves, 5), 0.06),
    )


def sample(tree, steps, rng):
    def chain(odds_at):
        states = [-1]
        for t in range(steps):
            states.append(np.searchsorted(odds_at(t)[states[-1]].cumsum(), rng.random()))
        return np.array(states[1:])

    modes = chain(lambda t: tree.mode_odds)
    switches = np.array([chain(lambda t, odds=odds: odds[modes[t]]) for odds in tree.switch_odds])
    observed, roots = np.empty((len(switches), steps, 5)), np.linalg.cholesky(tree.motion_noises)
    for leaf, path in enumerate(switches):
        state = np.zeros(HIDDEN)
        for t, switch in enumerate(path):
            at = leaf, min(t, 1), switch
            state = tree.motions[at] @ [*state, 1] + roots[at] @ rng.normal(size=HIDDEN)
            observed[leaf, t] = tree.views[leaf] @ [*state, 1]
    observed += rng.normal(size=observed.shape) * np.sqrt(tree.view_noises)[:, None]
    return observed, modes, switches


def kalman_likelihood(tree, leaf, observed, path):
    """By the textbook filter, which shares nothing with the kernel."""
    mean, spread, total = np.zeros(HIDDEN), np.zeros((HIDDEN, HIDDEN)), 0.0
    view = tree.views[leaf, :, :-1]
    for t, (seen, switch) in enumerate(zip(observed, path, strict=True)):
        motion = tree.motions[leaf, min(t, 1), switch]
        mean = motion @ [*mean, 1]
        spread = motion[:, :-1] @ spread @ motion[:, :-1].T
        spread += tree.motion_noises[leaf, min(t, 1), switch]
        miss = seen - tree.views[leaf] @ [*mean, 1]
        doubt = view @ spread @ view.T + np.diag(tree.view_noises[leaf])
        total += multivariate_normal.logpdf(miss, cov=doubt)
        gain = spread @ view.T @ np.linalg.inv(doubt)
        mean, spread = mean + gain @ miss, spread - gain @ view @ spread
    return total


def agreement(beliefs, truth):
    """Learnt states may have each other's numbers."""
    share = np.mean(beliefs.argmax(axis=-1) == truth, axis=-1)
    return np.maximum(share, 1 - share).min()


def test_with_one_state_the_bound_is_the_kalman_likelihood():
    rng = np.random.default_rng(0)
    tree, starts = random_tree(rng, 3, 1, 1), np.array([0, 1, 3, 40])
    observed = sample(tree, 40, rng)[0]
    exact = [
        sum(kalman_likelihood(tree, n, part[n], [0] * part.shape[1]) for n in range(3))
        for part in np.split(observed, starts[1:-1], axis=1)
    ]
    assert infer(tree, observed, starts, 1)[0] == pytest.approx(exact, rel=1e-9)


def test_with_several_states_the_bound_is_just_under_the_exact_likelihood():
    rng = np.random.default_rng(1)
    tree, paths = random_tree(rng, 2, 2, 2), list(product(range(2), repeat=4))
    observed = sample(tree, 4, rng)[0]
    fits = [[kalman_likelihood(tree, n, observed[n], path) for path in paths] for n in range(2)]
    exact = logsumexp(
        [
            np.log(tree.mode_odds[(-1, *modes[:-1]), modes]).sum()
            + sum(
                logsumexp(fit, b=[odds[modes, (-1, *path[:-1]), path].prod() for path in paths])
                for fit, odds in zip(fits, tree.switch_odds, strict=True)
            )
            for modes in paths
        ]
    )
    assert exact - 3 < infer(tree, observed, np.array([0, 4]), 20)[0][0] < exact


@pytest.mark.parametrize(("modes", "switches"), [(1, 1), (2, 2), (3, 4)])
@pytest.mark.parametrize("has_constant", [False, True])
def test_the_bound_never_falls(modes, switches, has_constant):
    rng = np.random.default_rng(2)
    observed = sample(random_tree(rng, 3, 2, 2), 200, rng)[0]
    if has_constant:  # as the sign of a runner's direction is, so the floors come into play
        observed[:, :, 2], observed[0] = 1.0, 0.0
    bounds = learn_tree(observed, np.array([0, 1, 50, 120, 200]), modes, switches, rounds=40)[1]
    assert len(bounds) > 5
    assert np.diff(bounds).min() > -1e-7


@pytest.mark.parametrize("seed", [100, 101, 102])
def test_switches_and_modes_are_recovered_from_a_known_tree(seed):
    rng = np.random.default_rng(seed)
    tree, starts = known_tree(rng), np.array([0, 1500])
    observed, modes, switches = sample(tree, 1500, rng)
    for one in (tree, learn_tree(observed, starts, rounds=60)[0]):
        posterior = infer(one, observed, starts, 15)[1]
        assert agreement(posterior.switches, switches) > 0.9
        assert agreement(posterior.modes, modes) > 0.9
