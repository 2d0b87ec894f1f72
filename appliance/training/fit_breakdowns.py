"""Fits the network that suspects breakdowns, and rewrites `storage/models/breakdown_network.npz`.

Run `python -m appliance.training.fit_breakdowns` after a change to the temporal model or to
`native/breakdown_features.py`.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d
from sklearn.neural_network import MLPClassifier

from appliance.behaviour.breakdowns import classifier
from appliance.behaviour.breakdowns.detector import PLAYER_KINDS, BreakdownFeatures
from appliance.behaviour.roles.ticks import Ticks
from appliance.model.clips import TAGGER, Clip
from appliance.storage.models.breakdown import SHIPPED
from appliance.training.games import Trouble, play_games
from appliance.training.styles import Style, following_styles, paper_like, varied_styles
from native.arrays import Flags, Floats, Indices
from native.roles.breakdown_rules import FINE, ROLES_IGNORED
from native.roles.network import Network

CLASSES = {kind: code for code, kind in PLAYER_KINDS.items()}
CLASSES["roles_ignored"] = ROLES_IGNORED
UNLABELLED = -1
# Seconds into a trouble. Until the first it is called fine, so that a short rest raises nothing.
BRIEF, LASTING = 5.0, 10.0
# Players, taggers, and games for each trouble and start. Normal play gets five times as many.
BATCHES = (
    (2, 1, 25),
    (3, 1, 70),
    (4, 1, 50),
    (5, 1, 60),
    (7, 1, 60),
    (8, 1, 70),
    (9, 1, 40),
    (8, 2, 20),
    (16, 1, 12),
)
MOST_JITTER, MOST_SWAY, MOST_PAUSES = 0.09, 0.08, 0.4

_Examples = tuple[NDArray[np.float32], Indices]  # features and labels


def styles_for(players: int, count: int, rng: Generator) -> list[Style]:
    styles = varied_styles(count, int(rng.integers(100))) + [paper_like(players)] * (count // 4)
    lazy = slice(0, None, 4)
    styles[lazy] = [style._replace(pauses=rng.uniform(0, MOST_PAUSES)) for style in styles[lazy]]
    return [style._replace(jitter=MOST_JITTER * rng.random() ** 2) for style in styles]


def as_tracked(clip: Clip, rng: Generator) -> tuple[Clip, Flags]:
    """With heads that sway, and sometimes at half the rate. Also which rows are left."""
    noise = rng.normal(size=(len(clip.times), 2 * len(clip.ids)))
    sway = gaussian_filter1d(noise, rng.uniform(4, 16), axis=0).reshape(-1, 2)
    sway *= MOST_SWAY * rng.random() ** 2 / sway.std()
    rows = clip.frame % rng.choice([1, 1, 2]) == 0
    return replace(clip, xy=clip.xy + sway).take(rows), rows


def labels_of(clip: Clip, trouble: Trouble | None, who: int, astray: Flags) -> Indices:
    """For each tick and player."""
    is_tagger = np.asarray(clip.role == TAGGER).reshape(len(clip.times), -1)
    labels = np.full(is_tagger.shape, FINE)
    if trouble is None:
        return labels
    since = clip.times - trouble.start
    if trouble.kind == "roles_ignored":
        lately = np.convolve(astray, np.ones(120) / 120)[: len(astray)]  # over 6 s
        label = np.select([lately > 0.6, lately > 0], [ROLES_IGNORED, UNLABELLED], FINE)
        return np.where(is_tagger, label[:, None], labels)
    labels[since > BRIEF, who] = UNLABELLED
    labels[since > LASTING, who] = CLASSES[trouble.kind]
    has_changed = is_tagger[:, who] != is_tagger[np.searchsorted(since, -0.07), who]
    labels[np.cumsum(has_changed & (since >= 0)) > 0] = UNLABELLED  # a stray tag ended it
    return labels


def examples(
    styles: list[Style], players: int, taggers: int, trouble: Trouble | None, rng: Generator
) -> Iterator[_Examples]:
    seconds = trouble.start + rng.choice([20, 20, 40]) if trouble else 70
    games = play_games(styles, players, seconds, int(rng.integers(100)), taggers, trouble)
    for clip, who, astray in zip(*games, strict=True):
        seen, rows = as_tracked(clip, rng)
        is_tagger = np.asarray(seen.role == TAGGER)
        ticks = Ticks(seen.times, seen.starts, seen.player, seen.xy)
        *_, conduct = BreakdownFeatures(players).advance(ticks, is_tagger)
        labels = labels_of(clip, trouble, who, astray).ravel()[rows]
        share = np.where(
            labels == FINE, np.where(is_tagger, 0.015, 0.005 if trouble else 0.02), 0.06
        )
        kept = (labels != UNLABELLED) & (rng.random(len(labels)) < share)
        yield classifier.features(conduct[kept], is_tagger[kept]), labels[kept]


def all_examples(rng: Generator) -> Iterator[_Examples]:
    for players, taggers, count in BATCHES:
        styles = styles_for(players, 5 * count, rng) + following_styles(count // 10, players)
        yield from examples(styles, players, taggers, None, rng)
        # These stand whenever they are safe, which is the normal play most like a breakdown.
        resting = [style._replace(roaming=0.0) for style in styles_for(players, count, rng)]
        yield from examples(resting, players, taggers, None, rng)
        planners = [style._replace(plans=1.0) for style in styles_for(players, count, rng)]
        yield from examples(planners, players, taggers, None, rng)
        for kind in CLASSES:
            yield from examples(planners[::3], players, taggers, Trouble(kind, 18), rng)
            for start, pace in zip((4, 15, 30), rng.permutation([0.8, 1.1, 1.4]), strict=True):
                trouble = Trouble(kind, start * rng.uniform(0.7, 1.3), pace=pace)
                styles = styles_for(players, count, rng)
                yield from examples(styles, players, taggers, trouble, rng)


def fit(features: Floats, labels: Indices) -> Network:
    mean, spread = features.mean(axis=0), features.std(axis=0)
    scaled = (features - mean) / spread
    net = MLPClassifier((48,), alpha=0.01, learning_rate_init=0.003, random_state=0)
    # The batches grow, so that the last steps add little noise.
    for size in np.geomspace(256, 16384, 30):
        net.set_params(batch_size=int(size))
        net.partial_fit(scaled, labels, classes=np.arange(len(CLASSES) + 1))
    first = net.coefs_[0] / spread[:, None]
    return Network(first, net.intercepts_[0] - mean @ first, net.coefs_[1], net.intercepts_[1])


if __name__ == "__main__":
    network = fit(*map(np.concatenate, zip(*all_examples(np.random.default_rng(1)), strict=True)))
    arrays = {name: array.astype(np.float32) for name, array in network._asdict().items()}
    np.savez_compressed(SHIPPED, **arrays)
