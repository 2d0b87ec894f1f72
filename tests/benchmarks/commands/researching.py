"""The researcher's commands, on simulated play. Each large input is ten times the usual one."""

import os
import shutil
from dataclasses import replace

import numpy as np

from appliance.game.host import Host
from appliance.simulation.players import Players
from appliance.site.schema import REFERENCE_SITE
from appliance.training.games import end_to_end, play_games
from appliance.training.styles import PAPER_LIKE, paper_like
from tests.benchmarks.commands.cost import cost, second_cost
from tests.support.game_logs import open_log
from tests.support.handball import match, write_tracks
from tests.support.roles import as_csv
from tests.support.scenes import true_tracks

SEED = 2000


def both(inputs, *arguments):
    """Each input takes the place of {}. The first run compiles whatever the others need."""
    small, large = ([str(word).format(one) for word in arguments] for one in inputs)
    return second_cost(*small), cost(*large)


def role_rows(folder):
    """The usual input is the tag paper's corpus: an hour of three players, in 14 games."""
    inputs, page = (folder / "minute.csv", folder / "hours.csv"), folder / "report.html"
    inputs[0].write_text(as_csv(play_games([PAPER_LIKE], 3, 60, SEED).clips))
    games = play_games([PAPER_LIKE] * 140, 3, 264, SEED + 1).clips
    inputs[1].write_text(as_csv(games))
    for command, out in (("roles", folder / "roles.csv"), ("report", page)):
        costs = both(inputs, command, "{}", "--out", out)
        yield f"`{command}`, 3 players: a minute; 10 hours, where 1 is usual", *costs
    costs = both(inputs, "fit-roles", "{}", "--out", folder / "roles.npz")
    yield "`fit-roles`, the same", *costs
    inputs[1].write_text(as_csv([end_to_end(games)]))
    yield "`report`, those 10 hours as one session", "", cost("report", inputs[1], "--out", page)


def import_rows(folder):
    inputs = folder / "small.txt", folder / "million.txt"
    for path, seconds in zip(inputs, (10, 1250), strict=True):
        clip = end_to_end(play_games([paper_like(8)] * 50, 8, seconds / 10, SEED).clips)
        table = np.column_stack([clip.player, clip.frame, 100 * clip.xy])
        np.savetxt(path, table, ["%d", "%d", "%.2f", "%.2f"], header="name frame x y")
    options = "--columns", "t=frame,id=name", "--fps", 20, "--unit", "cm"
    costs = both(inputs, "import", "{}", *options, "--out", folder / "imported.csv")
    yield "`import`: 8,000 rows; a million, in under 5 s", *costs


def activity_rows(folder):
    """The usual input is the group paper's match: 10 minutes of seven players at 25 Hz."""
    matches = [replace(match(SEED + number), name=str(number)) for number in range(1, 11)]
    small = write_tracks(folder / "short.csv", [match(SEED, 120)])
    inputs = small, write_tracks(folder / "long.csv", matches)
    sizes, out = "7 players: 2 minutes; 100, where 10 are usual", folder / "labels.csv"
    for kind in ("invariant", "svm", "dst"):
        costs = both(inputs, "activity", "train", "{}", "--model", kind, "--out", "{}.npz")
        yield f"`activity train --model {kind}`, {sizes}", *costs
        costs = both(inputs, "activity", "label", "{}", "--using", "{}.npz", "--out", out)
        yield f"`activity label` by that model, {sizes}", *costs
    options = "--runs", 1, "--min-length", 4, "--jobs", 1, "--out", folder / "evaluation.html"
    costs = both(inputs, "activity", "evaluate", "{}", *options)
    yield f"`activity evaluate`, one split, {sizes}", *costs


def logged_game(folder, seconds=120, players=8):
    crowd, game = Players(REFERENCE_SITE.field, players, SEED), Host(REFERENCE_SITE, SEED)
    with open_log(folder, "simulation", tracks=True) as log:
        for tick in range(20 * seconds):
            events = game.step(tick / 20, true_tracks(crowd.at(tick / 20)))
            crowd.watch(game.scene)
            log.add(game.scene, events, SEED)
    return folder / "game-000001"


def copies(game, folder, count, *left_out):
    ignore = shutil.ignore_patterns(*left_out)
    for number in range(1, count + 1):
        shutil.copytree(game, folder / f"game-{number:06}", ignore=ignore, copy_function=os.link)
    return folder


def log_rows(folder):
    """A study has about 20 games with positions, and a site keeps about 1,000 without."""
    game = logged_game(folder / "one")
    inputs = game.parent, copies(game, folder / "study", 200)
    sizes = "games of 2 minutes and 8 players: 1; 200, where 20 are usual"
    costs = (cost("logs", "export", f"{logs}-export", "--logs", logs) for logs in inputs)
    yield f"`logs export`, {sizes}", *costs
    yield f"`roles`, a folder of {sizes}", *both(inputs, "roles", "{}")
    inputs = [copies(game, folder / f"site-{count}", count, "tracks.csv") for count in (1, 10_000)]
    sizes = "games without positions: 1; 10,000, where 1,000 are usual"
    yield f"`report`, {sizes}", *both(inputs, "report", "{}", "--out", folder / "report.html")
    yield f"`logs list`, {sizes}", *both(inputs, "logs", "list", "--logs", "{}")
    costs = (cost("logs", "erase", "--all", "--yes", "--logs", logs) for logs in inputs)
    yield f"`logs erase --all`, {sizes}", *costs


def rows(folder):
    for part in (role_rows, import_rows, activity_rows, log_rows):
        yield from part(folder)
