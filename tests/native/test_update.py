import numba
import numpy as np
import pytest
from numba.core.runtime import _nrt_python, rtsys
from scipy.optimize import linear_sum_assignment

from native.tracking.association import plain_pairs
from tests.support.scenes import tag_stage


def test_pairs_that_nobody_contests_are_the_best_assignment():
    pairs_of, rng, contests = (
        numba.njit(lambda costs: plain_pairs(costs)),
        np.random.default_rng(0),
        [],
    )
    for _ in range(500):
        shape = rng.integers(0, 6, 2)
        costs = -rng.random(shape) * (rng.random(shape) < 0.4)
        rows, columns, is_contested = pairs_of(costs)
        contests.append(is_contested)
        assert is_contested == (len(set(columns)) < len(columns))
        if not is_contested:
            best = costs[linear_sum_assignment(costs)].sum()
            assert costs[rows, columns].sum() == pytest.approx(best)
    assert 50 < sum(contests) < 450


def test_the_kernels_free_all_that_they_allocate():
    """A leaf that called a step which makes an array would leak it."""
    stage = tag_stage(12, seed=3, seconds=0.6)
    tracker, frames = stage.tracker(), list(stage.rig.frames_until(stage.seconds))
    _nrt_python.memsys_enable_stats()
    for frame in frames:
        tracker.update(frame)
    assert len(tracker.tracks(frame.t)) > 8
    stats = rtsys.get_allocation_stats()
    _nrt_python.memsys_disable_stats()
    assert stats.alloc == stats.free > 0
