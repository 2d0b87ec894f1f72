"""Fits the network that finds heads, on simulation alone, and rewrites `head_score.npz`.

Run `python -m appliance.training.fit_heads` after a change to the patch or the simulator.
scikit-learn has no network that both classifies and locates, so the gradients are written out.
"""

from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.special import expit

from appliance.training.head_examples import Examples, examples
from native.detection.head_score import OUTPUTS, STEP, WEIGHTS
from native.detection.patch import ACROSS, EMPTY, NEAR, SAMPLES, SETTINGS, UP

SEEDS = range(100_000, 101_800)  # a rig for each. Tests and benchmarks use smaller seeds
_UNITS = (256, 48)
_EPOCHS, _BATCH, _RATE, _DECAY = 12, 1024, 0.008, 0.08
# Telling a head in the patch's middle from all else matters most, and is much easier than finding
# one anywhere. So it has an output of its own, and these are the weights of the other two tasks.
_FINDING, _LOCATING = 0.12, 0.012
_CENTRED = 0.08  # metres
_AXIS_ERRORS = np.array([1, 1, 1.6], np.float32)  # readings err most along the ray
_ROWS = EMPTY + 1
_Array = NDArray[Any]
_MIRRORED = np.hypot(ACROSS + ACROSS[:, None], UP - UP[:, None]).argmin(axis=1)


def _inputs(batch: Examples, rng: Generator) -> tuple[_Array, _Array]:
    """Each level shared between its two rows, and the steps. Half are mirrored; all get bumps."""
    levels, steps, count = batch.levels.astype(np.float32), batch.steps / STEP, len(batch.steps)
    levels[::2], steps[::2, 0] = levels[::2, _MIRRORED], -steps[::2, 0]
    bumps = (rng.random(levels.shape, np.float32) - 0.5) * rng.random((count, 1), np.float32) * 0.22
    levels = np.where(
        (levels > NEAR) & (levels < EMPTY), (levels + bumps).clip(NEAR, EMPTY), levels
    )
    rows = levels.astype(np.intp).clip(0, EMPTY - 1)
    inputs = np.zeros((count, SAMPLES * _ROWS + SETTINGS), np.float32)
    at = rows + _ROWS * np.arange(SAMPLES) + inputs.shape[1] * np.arange(count)[:, None]
    upper = levels - rows.astype(np.float32)
    inputs.put(at, 1 - upper)
    inputs.put(at + 1, upper)
    inputs[:, EMPTY:-SETTINGS:_ROWS], inputs[:, -SETTINGS:] = 0, batch.settings
    return inputs, steps


def _gradients(weights: list[_Array], batch: Examples, rng: Generator) -> list[_Array]:
    """Of two log losses, and for heads of a Laplace distribution whose scale is an output too."""
    inputs, steps = _inputs(batch, rng)
    layers = [inputs]
    for matrix, bias in zip(weights[:-2:2], weights[1:-2:2], strict=True):
        layers.append(np.maximum(layers[-1] @ matrix + bias, 0))
    outputs = layers[-1] @ weights[-2] + weights[-1]
    scales = np.exp(outputs[:, 4:5].clip(-3, 2)) * _AXIS_ERRORS
    misses = (outputs[:, 1:4] - steps) / scales
    locating = np.column_stack([np.tanh(3 * misses) / scales, (1 - abs(misses)).sum(axis=1)])
    is_judged = ~batch.is_head | (np.linalg.norm(batch.steps, axis=1) < _CENTRED)
    judging, finding = (expit(outputs[:, [0, 5]]) - batch.is_head[:, None]).T
    slopes = [
        is_judged * judging,
        _LOCATING * batch.is_head[:, None] * locating,
        _FINDING * finding,
    ]
    slope = np.column_stack(slopes).astype(np.float32) / len(inputs)
    gradients: list[_Array] = []
    for layer, matrix in zip(layers[::-1], weights[-2::-2], strict=True):
        gradients = [layer.T @ slope, slope.sum(axis=0), *gradients]
        if layer is not inputs:
            slope = slope @ matrix.T * (layer > 0)
    return gradients


def fit(data: Examples) -> list[_Array]:
    """By AdamW. Returns the arrays as `head_score` reads them."""
    rng, mean, spread = np.random.default_rng(0), data.settings.mean(0), data.settings.std(0)
    data = data._replace(settings=(data.settings - mean) / spread)
    sizes, weights = (SAMPLES * _ROWS + SETTINGS, *_UNITS, OUTPUTS), []
    for before, after in pairwise(sizes):
        matrix = rng.standard_normal((before, after), np.float32) / before**0.5
        weights += [matrix, np.zeros(after, np.float32)]
    means, squares = ([np.zeros_like(one) for one in weights] for _ in range(2))
    order = np.concatenate([rng.permutation(len(data.steps)) for _ in range(_EPOCHS)])
    batches = np.array_split(order, len(order) // _BATCH)
    for number, chosen in enumerate(batches):
        rate = _RATE * min(number / 500, 1 - number / len(batches))
        gradients = _gradients(weights, Examples(*(array[chosen] for array in data)), rng)
        for weight, gradient, average, square in zip(
            weights, gradients, means, squares, strict=True
        ):
            average += 0.1 * (gradient - average)
            square += 0.005 * (gradient**2 - square)
            weight -= rate * (average / (np.sqrt(square) + 1e-7) + _DECAY * weight)
    first, bias_1, hidden, bias_2, output, bias_3 = weights
    levels, setting = (
        first[:-SETTINGS].reshape(SAMPLES, _ROWS, -1),
        first[-SETTINGS:] / spread[:, None],
    )
    levels[:, EMPTY] = 0
    return [levels, setting, bias_1 - mean @ setting, hidden, bias_2, output.T.copy(), bias_3]


if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        rigs = list(pool.map(examples, SEEDS, chunksize=10))
    np.savez_compressed(WEIGHTS, *fit(Examples(*map(np.concatenate, zip(*rigs, strict=True)))))
