"""A made-up handball match of the group paper's size. It is a test input, not a model of play."""

import csv
from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from appliance.behaviour.activity.from_clips import play_of
from appliance.model.clips import Clip

# Each phase's seconds, the x that the team makes for, its speed, and what may follow.
PHASES = {
    "offence": ((8, 25), 30.0, 1.5, ["returning"]),
    "returning": ((4, 9), 9.0, 3.0, ["defence"]),
    "defence": ((8, 25), 8.0, 1.5, ["fast_break", "slow_advance"]),
    "fast_break": ((4, 7), 32.0, 4.0, ["offence", "returning"]),
    "slow_advance": ((7, 13), 28.0, 2.2, ["offence"]),
}


def match(seed, seconds=600.0, rate=25, players=7, rivals=False, name=""):
    """Players react late and wander, so that a phase cannot always be told from their paths."""
    rng, steps = np.random.default_rng(seed), round(seconds * rate)
    phases, phase = [], "offence"
    while len(phases) < steps:
        phases += [phase] * round(rate * rng.uniform(*PHASES[phase][0]))
        phase = str(rng.choice(PHASES[phase][3]))
    phases = np.array(phases[:steps], object)
    places = np.hstack([_team(phases, rate, players, rng) for _ in range(1 + rivals)])
    count = places.shape[1]
    return Clip(
        name,
        tuple(str(number + 1) for number in range(count)),
        np.repeat(np.arange(steps) / rate, count),
        np.tile(np.arange(count), steps),
        places.reshape(-1, 2).round(3),
        activity=phases.repeat(count),
        team=np.tile(np.array(["blue", "red"], object).repeat(players), steps) if rivals else None,
    )


def _team(phases, rate, players, rng):
    goals, speeds = np.array([PHASES[phase][1:3] for phase in phases]).T
    angles = np.linspace(-1.3, 1.3, players)
    formation = np.column_stack([2 * np.cos(angles), 10 + 7 * np.sin(angles)])
    wander = gaussian_filter1d(rng.normal(size=(len(phases), players, 2)), 1.5 * rate, axis=0)
    wander *= 2.5 / wander.std()
    lags = (rate * rng.uniform(0.2, 2.0, players)).astype(int)
    places, here, velocity = np.empty_like(wander), formation + np.array([28, 0]), 0.0
    for step in range(len(phases)):
        known = np.maximum(step - lags, 0)
        offsets = formation + wander[step] + goals[known, None] * [1, 0] - here
        paces = np.minimum(1.0, speeds[known] / (np.hypot(*offsets.T) + 1e-9))
        velocity = velocity + (offsets * paces[:, None] - velocity) * min(2 / rate, 1.0)
        places[step] = here = here + velocity / rate
    return places + rng.normal(0, 0.02, places.shape)


def match_play(seed, seconds=600.0, **options):
    return play_of(match(seed, seconds, **options))


def write_tracks(path, clips, columns=("activity", "team")):
    columns = [name for name in columns if getattr(clips[0], name) is not None]
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["session", "t", "id", "x", "y", *columns])
        for clip in clips:
            extras = [getattr(clip, name) for name in columns]
            rows = zip(clip.t.tolist(), clip.player + 1, *clip.xy.T.tolist(), *extras, strict=True)
            writer.writerows([clip.name, *row] for row in rows)
    return path


def shuffled(clip):
    """Each instant's places dealt out afresh among its players."""
    order = np.lexsort((np.random.default_rng(0).random(len(clip.t)), clip.frame))
    return replace(clip, xy=clip.xy[order])


def stop_and_go(seed, seconds, busy_share):
    """Two players who dart and rest in both activities, but dart more in one. No instant tells."""
    rng, t = np.random.default_rng(seed), np.arange(0, seconds, 0.1).round(1)
    lengths = rng.uniform(20, 60, (100, 2)) * (busy_share, 1 - busy_share)
    is_busy = np.searchsorted(lengths.cumsum(), t) % 2 == 0
    darts = rng.random((len(t) // 8 + 1, 2)).repeat(8, 0)[: len(t)] < 0.25 + 0.3 * is_busy[:, None]
    velocity = darts[..., None] * rng.normal(0, 2, (len(t) // 8 + 1, 2, 2)).repeat(8, 0)[: len(t)]
    xy = np.abs(0.1 * velocity.cumsum(axis=0) % 12 - 6).reshape(-1, 2)
    activity = np.where(is_busy, "rally", "rest").astype(object).repeat(2)
    return Clip("", ("1", "2"), t.repeat(2), np.tile([0, 1], len(t)), xy, activity=activity)
