"""Whole lessons with a class that takes turns."""

import numpy as np

from tests.support.lessons import taught

RUNS = (
    *(("45-minutes", 26, seed) for seed in (1000, 1001, 1002)),
    ("20-minutes", 45, 1003),
)


def rows():
    for name, children, seed in RUNS:
        run, what = taught(name, children, seed), f"{name}, {children} children, seed {seed}"
        totals = run.totals / 60
        off = np.abs(totals / totals.mean() - 1).max()
        yield f"{what}: minutes taken", f"{run.seconds / 60:.1f}", ""
        yield (
            f"{what}: each child's minutes (furthest from the mean)",
            f"{totals.min():.1f} to {totals.max():.1f} ({off:.1%})",
            "<= 20 %",
        )
        least = min(seconds.min() for seconds in run.played.values())
        yield f"{what}: any child's least seconds in any game", f"{least:.0f}", ""
        yield (
            f"{what}: km counted (truly run)",
            f"{run.lesson.metres_run / 1000:.1f} ({run.metres / 1000:.1f})",
            "",
        )
        yield f"{what}: the host's mean tick, ms", f"{1000 * np.mean(run.work):.2f}", "< 1"
