"""Training the invariant model."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from appliance.analysis.activity.boosting import grow_forest
from appliance.analysis.activity.variations import (
    Mirror,
    bent,
    group_radius,
    mirrored,
    without_roles,
)
from appliance.behaviour.activity.invariant import described
from appliance.behaviour.activity.play import Floats, Indices, Play
from native.activity_models import Invariant
from native.forest import forest_scores
from native.group_features import NAMES, PLACELESS

_ROUNDS, _TRIAL_ROUNDS = 100, 15
_COPIES = 4  # the plays as they were, and variations
_SAMPLE_SECONDS, _MOST_SAMPLES = 0.2, 15_000  # of each copy
_MIRRORS = ((1, -1), (-1, 1), (-1, -1))
_MIRROR_LOSS, _MIRROR_CLASS_LOSS = 0.03, 0.25  # of accuracy, that chance may explain
_TRIAL_SECONDS = 10.0
_ANYWHERE = np.array([[-1e9, -1e9], [1e9, 1e9]])


def train_invariant(plays: Sequence[Play], basics: dict[str, Any], anywhere: bool) -> Invariant:
    """With `anywhere` it is told no place or direction, and so suits any field."""
    classes, rng = basics["classes"], np.random.default_rng(0)
    labelled = sum(np.count_nonzero(play.labels != "") * play.period for play in plays)
    spacing = max(_SAMPLE_SECONDS, float(labelled) / _MOST_SAMPLES)
    picks = [_sampled(play, spacing) for play in plays]
    names = np.concatenate([play.labels[pick] for play, pick in zip(plays, picks, strict=True)])
    labels = np.searchsorted(classes, names.astype(str))
    usable = np.array([name in PLACELESS or not anywhere for name in NAMES])
    centre, radius = basics["area"].mean(axis=0), float(np.median([*map(group_radius, plays)]))

    def rows(versions: Iterable[Play]) -> Floats:
        return np.vstack([_rows(play, pick) for play, pick in zip(versions, picks, strict=True)])

    copies, mirrors = [rows(plays)], list[Mirror]()
    if not anywhere:
        images = {one: rows(mirrored(play, one, centre) for play in plays) for one in _MIRRORS}
        is_trial = np.arange(len(labels)) * spacing // _TRIAL_SECONDS % 2 == 1
        mirrors = _symmetries(copies[0], images, labels, is_trial)
        del images
    mirrors.append((1, 1))
    for copy in range(_COPIES - 1):
        mirror = mirrors[copy % len(mirrors)]
        versions = (bent(mirrored(play, mirror, centre), radius, rng) for play in plays)
        copies.append(rows(versions if copy else map(without_roles, versions)))
    forest = grow_forest(np.vstack(copies), np.tile(labels, _COPIES), usable, _ROUNDS)
    return Invariant(
        **basics | ({"area": _ANYWHERE} if anywhere else {}),
        uses_rivals=any(play.sightings["rival"].any() for play in plays),
        uses_roles=any(play.sightings["tagger"].any() for play in plays),
        **forest._asdict(),
        rates=_rates(plays, classes.tolist()),
    )


def _sampled(play: Play, spacing: float) -> Indices:
    """Labelled instants, with at least one from each segment."""
    is_first = np.append(True, play.labels[1:] != play.labels[:-1])
    return np.flatnonzero((play.every(spacing) | is_first) & (play.labels != ""))


def _rows(play: Play, picks: Indices) -> Floats:
    is_picked = np.isin(np.arange(len(play.times)), picks)
    return np.vstack([rows[is_picked[batch]] for batch, rows in described(play)], dtype=np.float32)


def _symmetries(
    rows: Floats, images: dict[Mirror, Floats], labels: Indices, is_trial: NDArray[np.bool_]
) -> list[Mirror]:
    """The mirrors in which a quick model does as well: a left wing is no right wing."""
    known, learnt = np.unique(labels[~is_trial], return_inverse=True)
    if len(known) <= labels.max() or not is_trial.any():
        return []
    forest = grow_forest(rows[~is_trial], learnt, np.ones(len(NAMES), bool), _TRIAL_ROUNDS)
    truth = labels[is_trial]
    counts = np.bincount(truth, minlength=len(known))

    def hits(features: Floats) -> Indices:
        guesses = forest_scores(features[is_trial].astype(float), *forest).argmax(axis=1)
        return np.bincount(truth[guesses == truth], minlength=len(known))

    plain = hits(rows)
    losses = {mirror: plain - hits(image) for mirror, image in images.items()}
    return [
        mirror
        for mirror, lost in losses.items()
        if lost.sum() <= _MIRROR_LOSS * len(truth) and (lost <= _MIRROR_CLASS_LOSS * counts).all()
    ]


def _rates(plays: Sequence[Play], classes: list[str]) -> Floats:
    """Changes of class for each second spent in it. One never seen is rare, but possible."""
    changes, seconds = np.full((len(classes),) * 2, 0.1), np.ones(len(classes))
    for play in plays:
        segments = [(classes.index(play.labels[a]), b - a) for a, b in play.segments()]
        for label, instants in segments:
            seconds[label] += instants * play.period
        for (before, _), (after, _) in pairwise(segments):
            changes[before, after] += 1
    np.fill_diagonal(changes, 0.0)
    return np.asarray(changes / seconds[:, None])
