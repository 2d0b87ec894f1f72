"""Simulated players in any game, judged by where their bodies really were."""

from collections import Counter
from time import process_time
from typing import NamedTuple

import numpy as np

from appliance.game.host import Host
from appliance.model.scene import TEAMS
from appliance.simulation.players import MIXED_AGES, Players
from appliance.site.game import GameSettings
from appliance.site.schema import REFERENCE_SITE
from appliance.system.clock import TICK_SECONDS
from tests.support.scenes import true_tracks

NEAR, CLOSING, HEAD_ON = 0.6, 1.0, 1.0  # metres between heads; m/s of the gap; m/s of each
WALL, TOWARD_WALL = 0.5, 1.0  # metres from the line, and m/s toward it


class Round(NamedTuple):
    ending: str
    teams: dict  # by id, at its end
    points: Counter  # by id
    score: tuple
    fastest: int  # the id of whoever can run fastest


class Played(NamedTuple):
    """Rates are for each minute of play."""

    near_collisions: float
    head_on: float  # those in which each ran at the other
    at_walls: float  # runs at the line
    rounds: list
    work: np.ndarray  # the processor's seconds in each tick of play


def played(mode, count, seed, seconds, cast=MIXED_AGES, **game):
    settings = GameSettings(mode=mode, player_limit=max(count, 2), **game)
    site = REFERENCE_SITE.model_copy(update={"game": settings})
    players, host = Players(site.field, count, seed, cast), Host(site, seed)
    fastest = int(players._top_speed.argmax()) + 1
    counts, work, rounds, points = np.zeros(3), [], [], Counter()
    was_near, was_at_wall = np.zeros((count, count), bool), np.zeros(count, bool)
    for t in np.arange(0, seconds, TICK_SECONDS).tolist():
        people = players.at(t)
        tracks, started = true_tracks(people), process_time()
        events = host.step(t, tracks)
        used = process_time() - started
        players.watch(host.scene)
        assert not host.faults
        points.update(event.player for event in events if event.kind == "score")
        for event in (event for event in events if event.kind == "result"):
            teams = {one.id: one.team for one in host.scene.circles if one.team in TEAMS}
            rounds, points = (
                [*rounds, Round(event.cause, teams, points, host.scene.score.points, fastest)],
                Counter(),
            )
        place, velocity = (people[name] @ [1, 1j] for name in ("position", "velocity"))
        gaps = place - place[:, None]
        toward = (velocity[:, None] * np.exp(-1j * np.angle(gaps))).real
        is_near = np.triu(np.abs(gaps) < NEAR, 1)
        is_close_call = is_near & ~was_near & (toward + toward.T > CLOSING)
        depths = np.c_[people["position"], site.field.size - people["position"]]
        outward = np.c_[-people["velocity"], people["velocity"]]
        is_at_wall = ((depths < WALL) & (outward > TOWARD_WALL)).any(axis=1)
        if host.scene.phase == "playing":
            is_head_on = is_close_call & (np.minimum(toward, toward.T) > HEAD_ON)
            counts += is_close_call.sum(), is_head_on.sum(), (is_at_wall & ~was_at_wall).sum()
            work.append(used)
        was_near, was_at_wall = is_near, is_at_wall
    return Played(*counts * 60 / (len(work) * TICK_SECONDS), rounds, np.array(work))
