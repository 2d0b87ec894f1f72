"""Simulated players in a steered game, judged by what they really did."""

from time import process_time
from typing import NamedTuple

import numpy as np

from appliance.game.host import Host
from appliance.runtime.assessor import PlayAssessor
from appliance.simulation.players import ATHLETES, MIXED_AGES, Players
from appliance.site.game import GameSettings, SteeringSettings
from appliance.site.schema import REFERENCE_SITE
from appliance.system.clock import TICK_SECONDS
from tests.support.scenes import true_tracks

STEERED = SteeringSettings()


class Fairness(NamedTuple):
    """In seconds."""

    spread: float  # of the players' times as tagger, as a standard deviation
    longest_spell: float
    least_chased: float  # by the taggers' own intent, which steering cannot see
    mean_chased: float


def ticks(steering, count, seed, seconds, cast=MIXED_AGES, mode="classic", **game):
    """The scene, the players, the processor's seconds in the game and its assessor, and events."""
    settings = GameSettings(**{"mode": mode, "player_limit": max(count, 2), **game})
    site = REFERENCE_SITE.model_copy(update={"steering": steering, "game": settings})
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
        yield game.scene, players, work, events


def fairness(steering, count, seed, seconds, cast=MIXED_AGES):
    as_tagger, chased, spells = np.zeros((3, count))
    longest = 0
    for scene, players, *_ in ticks(steering, count, seed, seconds, cast):
        if scene.phase == "playing":
            is_tagger = np.zeros(count)
            is_tagger[[one.id - 1 for one in scene.circles if one.role == "tagger"]] = 1
            as_tagger += TICK_SECONDS * is_tagger
            spells = (spells + TICK_SECONDS) * is_tagger
            longest = max(longest, spells.max())
            chased[list(players.prey.values())] += TICK_SECONDS
    return Fairness(as_tagger.std(), longest, chased.min(), chased.mean())


class Evenness(NamedTuple):
    """How a game went for its slow players, as multiples of what the average player had."""

    as_tagger: float  # seconds
    tags: float  # that they were in
    chased: float  # seconds, by the taggers' own intent
    caught: float  # the share of their spells as tagger that they ended with a tag
    in_play: float  # the share of the game in which they could tag or be tagged
    longest_spell: float  # anybody's seconds as tagger without a tag


def evenness(count, slow, seed, seconds, cast=ATHLETES, mode="classic", steering=STEERED):
    as_tagger, tags, chased, in_play, spells = np.zeros((5, count))
    longest, caught, relieved = 0.0, 0, 0
    for scene, players, _, events in ticks(
        steering, count, seed, seconds, cast._replace(slow=slow), mode
    ):
        is_tagger = np.zeros(count)
        for one in scene.circles if scene.phase == "playing" else ():
            is_tagger[one.id - 1] = one.role == "tagger"
            in_play[one.id - 1] += not (one.protection or one.shield or one.role == "frozen")
        as_tagger += is_tagger
        spells = (spells + TICK_SECONDS) * is_tagger
        for event in (event for event in events if event.kind == "tag"):
            tags[[event.player - 1, event.other - 1]] += 1
            spells[event.other - 1], caught = 0.0, caught + (event.other <= slow)
        relieved += sum(
            one.cause == "long_spell" and (one.other or count) <= slow for one in events
        )
        longest = max(longest, spells.max())
        chased[list(players.prey.values())] += 1
    shares = (one[:slow].mean() / one.mean() for one in (as_tagger, tags, chased))
    return Evenness(
        *shares,
        caught / max(caught + relieved, 1),
        in_play[:slow].mean() * TICK_SECONDS / seconds,
        longest,
    )


def tag_pace(count, seed, seconds, mode, cast=ATHLETES):
    """The seconds of play for each tag of the busiest player, and for each tag of all."""
    tags, played = np.zeros(count), 0.0
    for scene, _, _, events in ticks(STEERED, count, seed, seconds, cast, mode):
        played += TICK_SECONDS * (scene.phase == "playing")
        for event in (event for event in events if event.kind == "tag"):
            tags[[event.player - 1, event.other - 1]] += 1
    return played / tags.max(), 2 * played / tags.sum()


def turn_taking(count, seed, seconds, steering=STEERED, **game):
    """Each child's seconds in play, and the most bodies that were well inside the line in play."""
    played, most, field = np.zeros(count), 0, REFERENCE_SITE.field
    for scene, *_ in ticks(steering, count, seed, seconds, player_limit=None, **game):
        if scene.phase == "playing":
            played[[one.id - 1 for one in scene.circles]] += TICK_SECONDS
            everyone = scene.circles + scene.bystanders
            most = max(most, sum(field.contains(one.x, one.y, -0.6) for one in everyone))
    return played, most
