"""Training the invariant model."""

import warnings
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from appliance.analysis.activity.boosting import grow_forest
from appliance.analysis.activity.variations import Mirror, bent, group_radius, impaired, mirrored
from appliance.behaviour.activity.invariant import ANYWHERE, described, standardised
from appliance.behaviour.activity.play import Play
from native.activity.features import NAMES, PLACELESS
from native.activity.forest import forest_scores
from native.activity.models import Invariant
from native.arrays import Flags, Floats, Indices

_ROUNDS, _TRIAL_ROUNDS = 100, 15
_LINEAR_SHARE, _LINEAR_C = 0.3, 0.003
_VARIATIONS, _STRIDE = 7, 3  # neighbouring samples are alike, so each variation gives one in three
_SAMPLE_SECONDS, _MOST_SAMPLES = 0.2, 15_000
_MIRRORS = ((1, -1), (-1, 1), (-1, -1))
_MIRROR_LOSS, _MIRROR_CLASS_LOSS = 0.03, 0.25  # of accuracy, that chance may explain
_TRIAL_SECONDS = 10.0


def train_invariant(plays: Sequence[Play], basics: dict[str, Any], anywhere: bool) -> Invariant:
    """With `anywhere` it is told no place or direction, and so suits any field."""
    rows, labels = _examples(plays, basics["classes"], basics["area"].mean(axis=0), anywhere)
    is_allowed = np.array([name in PLACELESS or not anywhere for name in NAMES])
    usable, (mean, scale) = is_allowed & _varying(rows), _scaling(rows)
    # Only one copy is kept at a time, since scikit-learn makes its own.
    rows = rows.compress(usable, axis=1)
    weights = np.zeros((len(NAMES), len(basics["classes"])), np.float32)
    weights[usable], offsets = _linear(standardised(rows, mean[usable], scale[usable]), labels)
    rows = rows.astype(float)
    features, thresholds, leaves = grow_forest(rows, labels, np.flatnonzero(usable), _ROUNDS)
    leaves *= 1 - _LINEAR_SHARE
    leaves[0] += _LINEAR_SHARE * offsets[:, None]
    return Invariant(
        **basics | ({"area": ANYWHERE} if anywhere else {}),
        uses_rivals=any(play.sightings["rival"].any() for play in plays),
        uses_roles=any(play.sightings["tagger"].any() for play in plays),
        features=features,
        thresholds=thresholds,
        leaves=leaves,
        mean=mean,
        scale=scale,
        weights=_LINEAR_SHARE * weights,
        rates=_rates(plays, basics["classes"].tolist()),
    )


def _examples(
    plays: Sequence[Play], classes: NDArray[np.str_], centre: Floats, anywhere: bool
) -> tuple[Floats, Indices]:
    """Features and classes of the plays as they were, and of variations on them."""
    labelled = sum(np.count_nonzero(play.labels != "") * play.period for play in plays)
    spacing = max(_SAMPLE_SECONDS, float(labelled) / _MOST_SAMPLES)
    picks = [_sampled(play, spacing) for play in plays]
    names = np.concatenate([play.labels[pick] for play, pick in zip(plays, picks, strict=True)])
    labels = np.searchsorted(classes, names.astype(str))
    ends = np.cumsum([*map(len, picks)])

    def rows(versions: Iterable[Play], some: slice = slice(None)) -> Floats:
        is_wanted = np.zeros(len(labels), bool)
        is_wanted[some] = True
        each = zip(versions, picks, np.split(is_wanted, ends), strict=False)
        return np.vstack([_rows(play, pick[wanted]) for play, pick, wanted in each])

    plain, mirrors = rows(plays), list[Mirror]()
    if not anywhere:
        images = ((one, rows(mirrored(play, one, centre) for play in plays)) for one in _MIRRORS)
        is_trial = np.arange(len(labels)) * spacing // _TRIAL_SECONDS % 2 == 1
        mirrors = _symmetries(plain, images, labels, is_trial)
    mirrors.append((1, 1))
    rng, radius = np.random.default_rng(0), float(np.median([*map(group_radius, plays)]))
    parts = [(plain, labels)]
    for number in range(_VARIATIONS):
        mirror, some = mirrors[number % len(mirrors)], slice(number % _STRIDE, None, _STRIDE)
        seen = plays if number else (impaired(play, rng) for play in plays)
        varied = (bent(mirrored(play, mirror, centre), radius, rng) for play in seen)
        parts.append((rows(varied, some), labels[some]))
    return np.vstack([part[0] for part in parts]), np.concatenate([part[1] for part in parts])


def _scaling(rows: Floats) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    spread = [part.std(axis=0, dtype=float) for part in np.array_split(rows, 16, axis=1)]
    scale = np.maximum(np.hstack(spread), 1e-3, dtype=np.float32)
    return rows.mean(axis=0, dtype=float).astype(np.float32), scale


def _varying(rows: NDArray[Any]) -> Flags:
    """The last feature is always kept, so that there is one."""
    return np.append(np.ptp(rows[:, :-1], axis=0) > 0, True)


def _linear(rows: Floats, labels: Indices) -> tuple[Floats, Floats]:
    """A linear model's weights and offsets. It errs elsewhere than trees, and needs less data."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # stopping early is meant
        fitted = LogisticRegression(C=_LINEAR_C, max_iter=50).fit(rows, labels)
    shared = labels.max() + 1 - len(fitted.coef_)  # two classes share one row
    return np.pad(fitted.coef_.T, ((0, 0), (shared, 0))), np.pad(fitted.intercept_, (shared, 0))


def _sampled(play: Play, spacing: float) -> Indices:
    """Labelled instants, with at least one from each segment."""
    is_first = np.append(True, play.labels[1:] != play.labels[:-1])
    return np.flatnonzero((play.every(spacing) | is_first) & (play.labels != ""))


def _rows(play: Play, picks: Indices) -> Floats:
    is_picked = np.isin(np.arange(len(play.times)), picks)
    return np.vstack([rows.astype(np.float32) for _, rows in described(play, is_picked)])


def _symmetries(
    rows: Floats, images: Iterable[tuple[Mirror, Floats]], labels: Indices, is_trial: Flags
) -> list[Mirror]:
    """The mirrors in which a quick model does as well: a left wing is no right wing."""
    known, learnt = np.unique(labels[~is_trial], return_inverse=True)
    if len(known) <= labels.max() or not is_trial.any():
        return []
    columns = np.flatnonzero(_varying(rows))
    forest = grow_forest(rows[np.ix_(~is_trial, columns)], learnt, columns, _TRIAL_ROUNDS)
    truth = labels[is_trial]
    counts = np.bincount(truth, minlength=len(known))

    def hits(features: Floats) -> Indices:
        guesses = forest_scores(features[is_trial].astype(float), *forest).argmax(axis=1)
        return np.bincount(truth[guesses == truth], minlength=len(known))

    plain = hits(rows)
    losses = {mirror: plain - hits(image) for mirror, image in images}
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
