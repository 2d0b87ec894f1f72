"""Simulated playtime as labelled tracks, with a tracker's faults but none of its cost."""

from collections.abc import Iterator

import numpy as np

from appliance.model.clips import ROLES, Clip
from appliance.model.scene import Scene
from appliance.model.tracks import Track
from appliance.site.schema import REFERENCE_SITE, PlayField
from appliance.training.plain_tag import PlainTag
from appliance.training.playtime import Playtime

_TICK = 0.05
_MOST_NOISE, _NOISE_KEPT = 0.04, 0.7  # metres, and its share that is still there a tick later
_LOSSES, _RETURNS = 0.02, 0.5  # of a track, a second


def playtime_scenes(
    field: PlayField, count: int, seed: int, seconds: float
) -> Iterator[tuple[Scene, str]]:
    """Each tick's scene, and the true activity."""
    rng, crowd = np.random.default_rng([seed, count, 8]), Playtime(field, count, seed)
    game = PlainTag(REFERENCE_SITE.model_copy(update={"field": field}), seed)
    noise = rng.uniform(0.1, 1.0) * _MOST_NOISE * np.sqrt(1 - _NOISE_KEPT**2)
    errors, is_lost = np.zeros((count, 2)), np.zeros(count, bool)
    for tick in range(round(seconds / _TICK)):
        t = round(tick * _TICK, 6)
        people = crowd.at(t)
        errors = _NOISE_KEPT * errors + rng.normal(0, noise, errors.shape)
        is_lost ^= rng.random(count) < _TICK * np.where(is_lost, _RETURNS, _LOSSES * (count > 3))
        motions = np.column_stack([people["position"] + errors, people["velocity"]]).tolist()
        tracks = [
            Track(number, x, y, vx, vy, float(people["stature"][number - 1]), True)
            for number, (x, y, vx, vy) in enumerate(motions, 1)
            if not is_lost[number - 1]
        ]
        game.step(t, tracks)
        crowd.watch(game.scene)
        yield game.scene, crowd.activity


def playtime_clip(field: PlayField, count: int, seed: int, seconds: float) -> Clip:
    rows = [
        (scene.t, one.id - 1, (one.x, one.y), ROLES.index(one.role), activity)
        for scene, activity in playtime_scenes(field, count, seed, seconds)
        for one in sorted(scene.circles, key=lambda one: one.id)
    ]
    t, player, xy, role, activity = zip(*rows, strict=True)
    return Clip(
        f"game{seed}",
        tuple(str(number + 1) for number in range(count)),
        np.array(t),
        np.array(player),
        np.array(xy),
        np.array(role, np.int8),
        np.array(activity, object),
    )
