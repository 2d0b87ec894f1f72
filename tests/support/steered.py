"""Simulated players in a steered game, judged by what they really did."""

from time import process_time
from typing import NamedTuple

import numpy as np

from appliance.game.host import Host
from appliance.runtime.assessor import PlayAssessor
from appliance.simulation.players import MIXED_AGES, Players
from appliance.site.game import GameSettings
from appliance.site.schema import REFERENCE_SITE
from appliance.system.clock import TICK_SECONDS
from tests.support.scenes import true_tracks


class Fairness(NamedTuple):
    """In seconds."""

    spread: float  # of the players' times as tagger, as a standard deviation
    longest_spell: float
    least_chased: float  # by the taggers' own intent, which steering cannot see
    mean_chased: float


def ticks(steering, count, seed, seconds, cast=MIXED_AGES, mode="classic"):
    """The scene, the players, and the processor's seconds in the game and in its assessor."""
    site = REFERENCE_SITE.model_copy(update={"steering": steering, "game": GameSettings(mode=mode)})
    players = Players(site.field, count, seed, cast)
    game, assessor = Host(site, seed), PlayAssessor(site)
    for t in np.arange(0, seconds, TICK_SECONDS).tolist():
        tracks, started = true_tracks(players.at(t)), process_time()
        events = game.step(t, tracks, (), assessor.assessment)
        played = process_time()
        assessor.watch_roles(game.scene, events)
        assessor.label_activity(game.scene)
        work = played - started, process_time() - played
        players.watch(game.scene)
        yield game.scene, players, work


def fairness(steering, count, seed, seconds, cast=MIXED_AGES):
    as_tagger, chased, spells = np.zeros((3, count))
    longest = 0
    for scene, players, _ in ticks(steering, count, seed, seconds, cast):
        if scene.phase == "playing":
            is_tagger = np.zeros(count)
            is_tagger[[one.id - 1 for one in scene.circles if one.role == "tagger"]] = 1
            as_tagger += TICK_SECONDS * is_tagger
            spells = (spells + TICK_SECONDS) * is_tagger
            longest = max(longest, spells.max())
            chased[list(players.prey.values())] += TICK_SECONDS
    return Fairness(as_tagger.std(), longest, chased.min(), chased.mean())
