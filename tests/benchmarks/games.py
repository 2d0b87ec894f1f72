"""The games with a score: the teams' balance, close calls, a tick's work, and their drawing."""

import json
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing
from unittest.mock import patch

import numpy as np

from appliance.display.screen import open_window
from appliance.model.modes import BUILT_IN, TAG_MODES
from appliance.model.scene import TEAMS
from appliance.simulation import aims
from appliance.simulation.players import MIXED_AGES
from tests.support.display.flashes import MOST_EDGE
from tests.support.display.footage import Footage, veiling
from tests.support.doubles.screen import x_server
from tests.support.scored import played

COLUMNS = ("What", "Simulated", "Classic tag", "Target")
SCORED = [mode for mode in BUILT_IN if mode not in TAG_MODES]
SEEDS = range(1000, 1020)
ONE_SLOW = MIXED_AGES._replace(slow=1)


def wins(mode, count, seeds):
    """Of two rounds for each seed, the shares that each kind of team won, and its opponents."""
    games = (played(mode, count, seed, 89, ONE_SLOW, round_seconds=35) for seed in seeds)
    rounds = [one for game in games for one in game.rounds]
    kinds = {
        "blue": lambda one: "blue",
        "the slow child's team": lambda one: one.teams[1],
        "the fastest child's team": lambda one: one.teams[one.fastest],
    }
    if count % 2:
        kinds["the larger team"] = lambda one: Counter(one.teams.values()).most_common()[0][0]
    decided = [one for one in rounds if one.ending in TEAMS]
    for kind, team_of in kinds.items():
        won = sum(one.ending == team_of(one) for one in decided)
        yield kind, won / len(rounds), (len(decided) - won) / len(rounds)


def balance_rows():
    for mode in ("paint", "ball"):
        for count in (5, 12):
            for kind, won, lost in wins(mode, count, SEEDS):
                what = f"{mode}, {count} players: rounds that {kind} wins, and loses"
                yield what, f"{won:.0%}, {lost:.0%}", "<= 65 %"


def safety_rows():
    for count in (4, 8, 13, 21, 26):
        rates = {}
        for mode in ("classic", *SCORED):
            games = [played(mode, count, seed, 66, round_seconds=60) for seed in SEEDS[:4]]
            rates[mode] = ", ".join(f"{one:.1f}" for one in np.mean([g[:3] for g in games], axis=0))
            if mode in SCORED:
                what = f"{mode}, {count} players: near-collisions, head-on ones, runs at the line"
                yield f"{what}, a minute", rates[mode], rates["classic"], "<= tag"
            if mode in SCORED and count == 26:
                work = 1000 * np.concatenate([game.work for game in games])
                figures = f"{work.mean():.2f}, {np.percentile(work, 99):.2f}"
                yield f"{mode}, 26 players: processor ms a tick, mean and 99 %", figures, "< 1"


def careless_rows():
    """What the figures for paint owe to players who mind its rule."""
    with patch.object(aims, "HEED", 0.0):
        games = [played("paint", 13, seed, 66, round_seconds=60) for seed in SEEDS[:4]]
    rate = np.mean([game.near_collisions for game in games])
    yield "paint, 13 players who never look out: near-collisions a minute", f"{rate:.1f}", ""


def speeds():
    window = open_window(None)
    for mode in SCORED:
        drawn = Footage(26, mode, SEEDS[0], 14).drawn(window, 6.5, 14)
        for frame, (now, guard) in enumerate(drawn, -90):
            guard.limit(now)
            window.flip()
            window.dispatch_events()
            if not frame:
                start, used = time.monotonic(), time.process_time()
        yield mode, frame / (time.monotonic() - start), (time.process_time() - used) / frame


def speed_rows():
    with x_server((1920, 1080)) as screen:
        command = [sys.executable, "-m", __name__]
        measured = json.loads(subprocess.check_output(command, env=screen.environment))
    for mode, rate, used in measured:
        what = f"{mode}, 26 players, 1080p: frames a second (processor ms each)"
        yield what, f"{rate:.0f} ({1000 * used:.1f})", ">= 60"


def flash_rows(modes=SCORED, counts=(8, 13, 26), seed=SEEDS[0]):
    """From the explanation to the ending."""
    with closing(open_window((620, 535), headless=True)) as window:
        for mode in modes:
            footages = (Footage(count, mode, seed, 20, round_seconds=12) for count in counts)
            shares, edges, _ = zip(
                *(veiling(window, one.drawn(window, 2, 20)) for one in footages), strict=True
            )
            what = f"{mode}, {counts} players: shapes' pixels that the last pass changes by a tenth"
            yield what, ", ".join(f"{one:.2%}" for one in shares), "< 0.5 %"
            yield f"{mode}: its largest step inside a shape", str(max(edges)), f"<= {MOST_EDGE}"


def rows():
    for part in (speed_rows, flash_rows, safety_rows, careless_rows, balance_rows):
        yield from part()


if __name__ == "__main__":
    print(json.dumps(list(speeds())))
