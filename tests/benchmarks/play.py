"""Tags, and circles at the players' feet."""

import numpy as np

from tests.benchmarks.perception import HELD_OUT_SEEDS
from tests.support.play import DEEP, Observed
from tests.support.scenes import tag_stage


def rows():
    for players in (8, 20):
        games = [Observed(tag_stage(players, seed, seconds=60)) for seed in HELD_OUT_SEEDS]
        registered, gaps = map(np.hstack, zip(*(game.contacts() for game in games), strict=True))
        share = f"{registered.mean():.1%} of {len(registered)}"
        yield f"{players} players: deep overlaps that register in 0.15 s", share, ">= 99 %"
        share = f"{np.mean(gaps > DEEP):.1%} of {len(gaps)}"
        yield f"{players} players: tags across a gap over 10 cm", share, "<= 1 %"
        errors = zip(*(game.circle_errors(delay=0.1) for game in games), strict=True)
        predicted, plain = (100 * np.hstack(side).mean() for side in errors)
        yield (
            f"{players} players: circle to fast runner, 100 ms late, cm",
            f"{predicted:.1f}, and {plain:.1f} unpredicted",
            "<= 6" if players == 8 else "",
        )
