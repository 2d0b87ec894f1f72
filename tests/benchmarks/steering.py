"""Steering on against off, without the forced handover, and the time that the game takes."""

import numpy as np

from appliance.model.modes import MODES
from appliance.simulation.players import ATHLETES, MIXED_AGES
from appliance.site.game import UNSTEERED, SteeringSettings
from tests.support.steered import Fairness, fairness, ticks

SEEDS, SECONDS = range(1000, 1020), 240
GROUPS = {
    "8 of mixed ages": (8, MIXED_AGES),
    "4 of mixed ages": (4, MIXED_AGES),
    "8 who ignore arrows": (8, MIXED_AGES._replace(arrow_heed=0.0)),
    "8 athletes": (8, ATHLETES),
}
TARGETS = Fairness("<= 0.5 x", "<= 0.5 x", ">= 2 x", "")


def fairness_rows(group):
    count, cast = GROUPS[group]
    on, off = (
        np.mean([fairness(steering, count, seed, SECONDS, cast) for seed in SEEDS], axis=0)
        for steering in (SteeringSettings(handover=False), UNSTEERED)
    )
    targets = TARGETS if GROUPS[group] == (8, MIXED_AGES) else [""] * len(TARGETS)
    for name, steered, plain, target in zip(Fairness._fields, on, off, targets, strict=True):
        what = f"{group}: {name.replace('_', ' ')}, s"
        yield what, f"{steered:.1f} ({steered / plain:.2f} x)", f"{plain:.1f} unsteered", target


def time_rows():
    for count, mode in [(8, "classic"), *((20, mode) for mode in MODES)]:
        work = [work for _, _, work, _ in ticks(SteeringSettings(), count, SEEDS[0], 60, mode=mode)]
        game, assessor = 1000 * np.quantile(work, [0.5, 0.99], axis=0).T
        what = f"{count} players, {mode}: ms a tick, median / 99 %"
        yield f"{what}, game and steering", "{:.2f} / {:.2f}".format(*game), "< 1"
        yield f"{what}, roles and activity", "{:.2f} / {:.2f}".format(*assessor), ""


def rows():
    yield from time_rows()
    for group in GROUPS:
        yield from fairness_rows(group)
