"""Fits the temporal model's two networks on simulation, and rewrites them in `native/roles`.

Run `python -m appliance.training.fit_roles` after a change to the cues or the filter.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from warnings import catch_warnings

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d
from sklearn.neural_network import MLPClassifier

from appliance.behaviour.roles.counting import summarise
from appliance.behaviour.roles.learning import descend, examples_of
from appliance.behaviour.roles.ticks import resample
from appliance.model.clips import TAGGER, Clip
from appliance.training.games import play_games
from appliance.training.pursuits import UNCHASED, pursuits
from appliance.training.styles import following_styles, paper_like, varied_styles
from native.roles.filter import PHASES
from native.roles.group_cues import WIDTH
from native.roles.network import SHIPPED, Network

# Players, taggers and games of 25 s.
GAMES = (
    *((2, 1, 80), (3, 1, 160), (5, 1, 110), (8, 1, 110), (13, 1, 50), (20, 1, 90)),
    *((5, 2, 30), (8, 2, 100), (13, 2, 20), (10, 3, 30)),
)
# The kind, players, clips and their seconds.
PURSUITS = (
    *(("run_down", 2, 700, 4), ("run_down", 3, 60, 4), ("run_down", 6, 60, 4)),
    *(("trail", 2, 350, 10), ("trail", 4, 40, 10)),
    *(("flock", 4, 40, 16), ("flock", 8, 50, 16), ("flock", 14, 50, 16), ("flock", 24, 20, 16)),
)
UNITS, STEPS, BATCH = 64, 2200, 20


def as_recorded(clip: Clip, rng: Generator, stretch: float) -> Clip:
    """From a later start, at another rate, with noise, and up to `stretch` times as big or fast."""
    size, slowness = stretch ** rng.uniform(-1, 1, 2)
    noise = gaussian_filter1d(rng.normal(size=(len(clip.times), 2 * len(clip.ids))), 2, axis=0)
    xy = size * clip.xy + 0.2 * rng.random() ** 4 * noise.reshape(-1, 2)
    is_kept = clip.frame % rng.choice([1, 1, 2, 2, 4]) == 0
    is_kept &= clip.t >= 0.25 * rng.random() * clip.t[-1]
    return replace(clip, t=clip.t * slowness, xy=xy).take(is_kept)


def training_clips(seed: int) -> Iterator[Clip]:
    rng = np.random.default_rng(seed)
    for players, taggers, games in GAMES:
        plain = [paper_like(players)] * (games * players // (players + 16))
        styles = plain + varied_styles(games - len(plain), seed + players)
        for number, clip in enumerate(play_games(styles, players, 25, seed, taggers).clips):
            yield clip if number % 2 else as_recorded(clip, rng, 1.25)
    for players, games in ((2, 150), (4, 30)):
        for clip in play_games(following_styles(games, seed), players, 12, seed).clips:
            yield as_recorded(clip, rng, 1.6)
    for kind, players, count, seconds in PURSUITS:
        for clip in pursuits(kind, count, players, seconds, seed):
            yield as_recorded(clip, rng, 1.4)


def fit_evidence(clips: list[Clip]) -> Network:
    rng = np.random.default_rng(0)
    shapes = (WIDTH, UNITS), UNITS, (UNITS, len(PHASES)), len(PHASES)
    start = Network(*(rng.normal(0, 0.1, shape).astype(np.float32) for shape in shapes))
    examples = [example for clip in clips for example in examples_of(clip)]
    return descend(start, examples, STEPS, BATCH, rate=0.01, decay=0.05)


def counting_clips(seed: int) -> Iterator[Clip]:
    """Longer games than `training_clips` has, and company in which nobody chases."""
    rng = np.random.default_rng([seed, 2])
    for players, taggers, games in (*GAMES, (7, 3, 0)):
        styles = [paper_like(players)] * 8 + varied_styles(
            games // 2 + 40 * (taggers - 1), seed + players
        )
        styles[::3] = [style._replace(plans=1.0) for style in styles[::3]]
        for clip in play_games(styles, players, 45, seed, taggers).clips:
            yield as_recorded(clip, rng, 1.2)
    for kind in UNCHASED:
        for players in (2, 3, 4, 6, 10, 18):
            for clip in pursuits(kind, 20, players, 45, seed):
                yield as_recorded(clip, rng, 1.3)


def fit_count(clips: Iterable[Clip]) -> Network:
    rng, rows, counts = np.random.default_rng(0), [], []
    for clip in clips:
        times, summaries = summarise(resample(clip).ticks)
        rows.append(summaries[rng.integers(len(times) // 8, len(times), 6)])
        counts += [np.count_nonzero(clip.role == TAGGER) // len(clip.times)] * 6
    features = np.vstack(rows)
    mean, spread = features.mean(axis=0), features.std(axis=0) + 0.01
    net = MLPClassifier((24,), alpha=0.3, max_iter=80, random_state=0)
    with catch_warnings(action="ignore"):  # stopping early is meant
        net.fit((features - mean) / spread, counts)
    first = net.coefs_[0] / spread[:, None]
    arrays = first, net.intercepts_[0] - mean @ first, net.coefs_[1], net.intercepts_[1]
    return Network(*(array.astype(np.float32) for array in arrays))


if __name__ == "__main__":
    clips = list(training_clips(1))
    np.savez(SHIPPED["evidence"], **fit_evidence(clips)._asdict())
    np.savez(SHIPPED["count"], **fit_count([*clips, *counting_clips(2)])._asdict())
