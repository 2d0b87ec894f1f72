"""Simulated players in a steered game, judged by what they really did."""

from typing import NamedTuple

import numpy as np

from appliance.game.game import Game
from appliance.runtime.scheduler import TICK_SECONDS
from appliance.simulation.players import Players
from tests.scenes import true_tracks


class Fairness(NamedTuple):
    """Seconds."""

    spread: float  # of the players' times as tagger, as a standard deviation
    longest_spell: float
    least_chased: float  # by the taggers' own intent, which steering cannot see
    tags: float


def fairness(site, count, seed, seconds, **options):
    players, game = Players(site.field, count, seed, **options), Game(site, seed)
    as_tagger, chased, spells = np.zeros((3, count))
    longest = tags = 0
    for t in np.arange(0, seconds, TICK_SECONDS).tolist():
        events = game.step(t, true_tracks(players.at(t)))
        players.watch(game.scene)
        if game.scene.phase == "playing":
            is_tagger = np.zeros(count)
            is_tagger[[one.id - 1 for one in game.scene.circles if one.role == "tagger"]] = 1
            as_tagger += TICK_SECONDS * is_tagger
            spells = (spells + TICK_SECONDS) * is_tagger
            longest = max(longest, spells.max())
            chased[list(players.prey.values())] += TICK_SECONDS
            tags += sum(event.kind == "tag" for event in events)
    return Fairness(as_tagger.std(), longest, chased.min(), tags)
