"""Structured mean field in a dynamical systems tree (Howard and Jebara).

The posterior is a product of chains: the aggregator's, and each leaf's switches and hidden
states. Each chain in turn is solved exactly, given the others' expectations.

With z = (hidden state before, hidden state, 1), a switch's log density is -z'Fz / 2 for its form F.
A table of transitions has a last row for the first step.
"""

import math

import numpy as np
from numpy.typing import NDArray

from native.arrays import Floats
from native.compiling import step, threaded_kernel

HIDDEN = 3  # a constant, so that the loops over it unroll
JOINT = 2 * HIDDEN + 1
_ONE = JOINT - 1


@step
def _invert(matrix: Floats) -> float:
    """In place, for a positive definite matrix. Gives its determinant."""
    determinant = 1.0
    for pivot in range(HIDDEN):
        determinant *= matrix[pivot, pivot]
        inverse, matrix[pivot, pivot] = 1 / matrix[pivot, pivot], 1.0
        for j in range(HIDDEN):
            matrix[pivot, j] *= inverse
        for i in range(HIDDEN):
            if i != pivot:
                factor, matrix[i, pivot] = matrix[i, pivot], 0.0
                for j in range(HIDDEN):
                    matrix[i, j] -= factor * matrix[pivot, j]
    return determinant


@step
def _eliminate(
    forms: Floats, pulls: Floats, precision: Floats, spreads: Floats, gains: Floats, means: Floats
) -> float:
    """The forward pass, which gives the log normaliser.

    After it, state t given the next is normal about means[t] + gains[t] @ next, with spreads[t].
    """
    steps, total, pull = len(pulls), 0.0, np.empty(HIDDEN)
    for t in range(steps):
        spread = spreads[t]
        for i in range(HIDDEN):
            pull[i] = pulls[t, i] - forms[t, HIDDEN + i, _ONE] - forms[t + 1, i, _ONE]
            for j in range(HIDDEN):
                own = forms[t, HIDDEN + i, HIDDEN + j]
                spread[i, j] = precision[i, j] + own + forms[t + 1, i, j]
        for i in range(HIDDEN if t else 0):
            for k in range(HIDDEN):
                pull[i] -= forms[t, HIDDEN + i, k] * means[t - 1, k]
                for j in range(HIDDEN):
                    spread[i, j] += forms[t, HIDDEN + i, k] * gains[t - 1, k, j]
        total += HIDDEN * math.log(2 * math.pi) - math.log(_invert(spread)) - forms[t, _ONE, _ONE]
        for i in range(HIDDEN):
            mean = 0.0
            for j in range(HIDDEN):
                mean += spread[i, j] * pull[j]
                gain = 0.0
                for k in range(HIDDEN):
                    gain -= spread[i, k] * forms[t + 1, k, HIDDEN + j]
                gains[t, i, j] = gain
            means[t, i] = mean
            total += mean * pull[i]
    return total / 2


@step
def _smooth(spreads: Floats, gains: Floats, means: Floats, moments: Floats) -> None:
    """The backward pass, which leaves the posterior means, and E[zz'] in `moments`."""
    steps, cross = len(means), np.empty((HIDDEN, HIDDEN))
    for t in range(steps - 2, -1, -1):
        for i in range(HIDDEN):
            for j in range(HIDDEN):
                means[t, i] += gains[t, i, j] * means[t + 1, j]
                total = 0.0
                for k in range(HIDDEN):
                    total += gains[t, i, k] * spreads[t + 1, k, j]
                cross[i, j] = total
        for i in range(HIDDEN):
            for j in range(HIDDEN):
                for k in range(HIDDEN):
                    spreads[t, i, j] += cross[i, k] * gains[t, j, k]
                both = cross[i, j] + means[t, i] * means[t + 1, j]
                moments[t + 1, i, HIDDEN + j] = moments[t + 1, HIDDEN + j, i] = both
    for t in range(steps):
        moments[t, _ONE, _ONE] = 1.0
        for i in range(HIDDEN):
            moments[t, HIDDEN + i, _ONE] = moments[t, _ONE, HIDDEN + i] = means[t, i]
            moments[t + 1, i, _ONE] = moments[t + 1, _ONE, i] = means[t, i]
            for j in range(HIDDEN):
                square = spreads[t, i, j] + means[t, i] * means[t, j]
                moments[t, HIDDEN + i, HIDDEN + j] = moments[t + 1, i, j] = square


@step
def _solve_chain(pairs: Floats, singles: Floats) -> float:
    """Forward and backward. Log potentials in `pairs` become probabilities of (before, now)."""
    steps, states = singles.shape
    total = 0.0
    for t in range(steps):
        low, high = (0, states) if t else (states, states + 1)
        top, scale = -math.inf, 0.0
        for a in range(low, high):
            for b in range(states):
                top = max(top, pairs[t, a, b])
        for b in range(states):
            reached = 0.0
            for a in range(states + 1):
                before = singles[t - 1, a] if t and a < states else 1.0
                pairs[t, a, b] = before * math.exp(pairs[t, a, b] - top) if low <= a < high else 0.0
                reached += pairs[t, a, b]
            singles[t, b] = reached
            scale += reached
        for b in range(states):
            for a in range(low, high):
                pairs[t, a, b] /= singles[t, b] + 1e-300
            singles[t, b] /= scale
        total += top + math.log(scale)
    for t in range(steps - 1, -1, -1):
        for a in range(states + 1):
            before = 0.0
            for b in range(states):
                pairs[t, a, b] *= singles[t, b]
                before += pairs[t, a, b]
            if t and a < states:
                singles[t - 1, a] = before
    return total


@step
def _mix(forms: Floats, switches: Floats, mixed: Floats) -> None:
    """Each step's expected form, flat, and a row of zeros after the last."""
    for t in range(len(switches) + 1):
        for n in range(JOINT * JOINT):
            mixed[t, n] = 0.0
        for k in range(switches.shape[1] if t < len(switches) else 0):
            share, kind = switches[t, k], min(t, 1)
            for n in range(JOINT * JOINT):
                mixed[t, n] += share * forms[kind, k, n]


@step
def _switch_potentials(
    forms: Floats, moments: Floats, logs: Floats, modes: Floats, switches: Floats, pairs: Floats
) -> float:
    """Fills `pairs`, and gives the expected log density that the hidden states were solved for."""
    solved_for = 0.0
    for t in range(len(switches)):
        kind = min(t, 1)
        for k in range(switches.shape[1]):
            fit = 0.0
            for n in range(JOINT * JOINT):
                fit -= forms[kind, k, n] * moments[t, n] / 2
            solved_for += switches[t, k] * fit
            for before in range(pairs.shape[1]):
                potential = fit
                for mode in range(len(logs)):
                    potential += modes[t, mode] * logs[mode, before, k]
                pairs[t, before, k] = potential
    return solved_for


@step
def _tell_aggregator(pairs: Floats, logs: Floats, modes: Floats, potentials: Floats) -> float:
    """Adds a leaf's say, and gives the expected log transition that it was solved for."""
    solved_for = 0.0
    for t in range(len(pairs)):
        for mode in range(len(logs)):
            fit = 0.0
            for before in range(pairs.shape[1]):
                for k in range(pairs.shape[2]):
                    fit += pairs[t, before, k] * logs[mode, before, k]
            solved_for += modes[t, mode] * fit
            for before in range(len(logs) + 1):
                potentials[t, before, mode] += fit
    return solved_for


@step
def _gather(switches: Floats, moments: Floats, sums: Floats) -> None:
    for t in range(len(switches)):
        for k in range(switches.shape[1]):
            share, kind = switches[t, k], min(t, 1)
            for n in range(JOINT * JOINT):
                sums[kind, k, n] += share * moments[t, n]


@threaded_kernel
def sweep(
    starts: NDArray[np.intp],
    tree: tuple[Floats, Floats, Floats, Floats, Floats],
    posterior: tuple[Floats, Floats, Floats, Floats, Floats, Floats],
) -> Floats:
    """Improves every chain once. Gives each sequence's bound, less the emissions' constant.

    Sequence n is steps starts[n] to starts[n + 1], and none is empty. A leaf's emission at a step
    is pull'x - x'(precision)x / 2. Its forms are flat, for the first step and then for the rest.
    """
    pulls, precisions, forms, switch_logs, mode_logs = tree
    modes, mode_pairs, switches, switch_pairs, means, sums = posterior
    bounds = np.zeros(len(starts) - 1)
    for sequence in range(len(bounds)):
        first, end = starts[sequence], starts[sequence + 1]
        steps, mode, potentials = end - first, modes[first:end], mode_pairs[first:end]
        spreads, gains = np.empty((steps, HIDDEN, HIDDEN)), np.empty((steps, HIDDEN, HIDDEN))
        mixed, moments = np.empty((steps + 1, JOINT, JOINT)), np.zeros((steps + 1, JOINT, JOINT))
        flat = moments.reshape(steps + 1, JOINT * JOINT)
        for t in range(steps):
            for before in range(len(mode_logs)):
                for after in range(mode_logs.shape[1]):
                    potentials[t, before, after] = mode_logs[before, after]
        bound = 0.0
        for leaf in range(len(pulls)):
            switch, pairs = switches[leaf, first:end], switch_pairs[leaf, first:end]
            mean, logs = means[leaf, first:end], switch_logs[leaf]
            _mix(forms[leaf], switch, mixed.reshape(steps + 1, JOINT * JOINT))
            bound += _eliminate(
                mixed, pulls[leaf, first:end], precisions[leaf], spreads, gains, mean
            )
            _smooth(spreads, gains, mean, moments)
            bound -= _switch_potentials(forms[leaf], flat, logs, mode, switch, pairs)
            bound += _solve_chain(pairs, switch)
            bound -= _tell_aggregator(pairs, logs, mode, potentials)
            _gather(switch, flat, sums[leaf])
        bounds[sequence] = bound + _solve_chain(potentials, mode)
    return bounds
