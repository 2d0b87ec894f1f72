"""Steering on against off, slow players, the pace of tags, turns, and the game's own time."""

import numpy as np

from appliance.model.modes import TAG_MODES
from appliance.simulation.players import ATHLETES, MIXED_AGES
from appliance.site.game import UNSTEERED, SteeringSettings
from tests.support.steered import (
    STEERED,
    Fairness,
    evenness,
    fairness,
    tag_pace,
    ticks,
    turn_taking,
)

SEEDS, SECONDS = range(1000, 1020), 240
GROUPS = {
    "8 of mixed ages": (8, MIXED_AGES),
    "4 of mixed ages": (4, MIXED_AGES),
    "8 who ignore arrows": (8, MIXED_AGES._replace(arrow_heed=0.0)),
    "8 athletes": (8, ATHLETES),
}
CASTS = ATHLETES, MIXED_AGES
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


def slow_rows(count, slow, seeds=SEEDS):
    """Half of the games are among athletes, and half among mixed ages."""
    games = np.array([evenness(count, slow, seed, 180, CASTS[seed % 2]) for seed in seeds])
    (as_tagger, tags, chased, caught, in_play, _), worst = games.mean(axis=0), games.max(axis=0)
    what = f"{slow} slow of {count}"
    yield (
        f"{what}: time as tagger, x average (worst game)",
        f"{as_tagger:.2f} ({worst[0]:.2f})",
        "<= 1.5",
    )
    yield f"{what}: tags, and time chased, x average", f"{tags:.2f}, and {chased:.2f}", ">= 0.5"
    yield (
        f"{what}: spells ended by their own tag; time unprotected",
        f"{caught:.0%}; {in_play:.0%}",
        "",
    )
    yield f"{what}: anybody's longest spell, s", f"{worst[-1]:.1f}", "<= 15"


def pace_rows():
    for count in (2, 3, 4, 8, 13, 21, 26):
        paces = np.array([tag_pace(count, SEEDS[0], 60, mode) for mode in TAG_MODES]).min(axis=0)
        what = f"{count} players, worst mode: s a tag for the busiest player (for the group)"
        yield what, "{:.1f} ({:.1f})".format(*paces), ">= 4"


def class_rows():
    seconds, most = turn_taking(26, SEEDS[0], 432)
    yield (
        "A class of 26, four turns: each child's play, s",
        f"{seconds.min():.0f} to {seconds.max():.0f}",
        "within 20 %",
    )
    yield "A class of 26: most on the field in play", str(most), "<= 21"
    games = [
        ticks(STEERED, count, seed, 120, CASTS[seed % 2])
        for count in (8, 13, 21)
        for seed in SEEDS[:4]
    ]
    pairs = sum(one.cause == "helping" for game in games for *_, events in game for one in events)
    yield "Players taken for a helper, in 24 minutes of play", str(pairs), "0"


def time_rows():
    for count, mode in [(8, "classic"), *((26, mode) for mode in TAG_MODES)]:
        work = [work for _, _, work, _ in ticks(SteeringSettings(), count, SEEDS[0], 60, mode=mode)]
        game, assessor = 1000 * np.quantile(work, [0.5, 0.99], axis=0).T
        what = f"{count} players, {mode}: ms a tick, median / 99 %"
        yield f"{what}, game and steering", "{:.2f} / {:.2f}".format(*game), "< 1"
        yield f"{what}, roles and activity", "{:.2f} / {:.2f}".format(*assessor), ""


def rows():
    yield from time_rows()
    for group in GROUPS:
        yield from fairness_rows(group)
    for count, slow in ((13, 1), (4, 1), (26, 1), (13, 2)):
        yield from slow_rows(count, slow)
    yield from pace_rows()
    yield from class_rows()
