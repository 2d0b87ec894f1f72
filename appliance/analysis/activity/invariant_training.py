"""Training the invariant model."""

import warnings
from collections.abc import Iterable, Sequence
from itertools import pairwise, product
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
from native.activity.forest import filter_scores, forest_scores
from native.activity.models import Invariant
from native.arrays import Flags, Floats, Indices

_ROUNDS, _TRIAL_ROUNDS = 100, 15
_LINEAR_SHARE, _LINEAR_C = 0.3, 0.003
_VARIATIONS, _STRIDE = 7, 3  # neighbouring samples are alike, so each variation gives one in three
_SAMPLE_SECONDS, _MOST_SAMPLES = 0.2, 15_000
_MIRRORS = ((1, -1), (-1, 1), (-1, -1))
_MIRROR_LOSS, _MIRROR_CLASS_LOSS = 0.03, 0.25  # of accuracy, that chance may explain
_TRIAL_SECONDS, _TRUST_SECONDS, _GAP_SECONDS = 10.0, 60.0, 1.5
_UNBIASING = 0.8  # all of it would make too much of a rare class
_TRUSTS, _RESTLESSNESS = (1.0, 0.6, 0.3, 0.15, 0.07), (1.0, 0.1, 0.01, 1e-3, 1e-4, 1e-6)
_MOST_CHANGES = 1.2  # times as many as the truth has


def train_invariant(plays: Sequence[Play], basics: dict[str, Any], anywhere: bool) -> Invariant:
    """With `anywhere` it is told no place or direction, and so suits any field."""
    rows, labels, steps = _examples(plays, basics["classes"], basics["area"].mean(axis=0), anywhere)
    is_allowed = np.array([name in PLACELESS or not anywhere for name in NAMES])
    usable, (mean, scale) = is_allowed & _varying(rows), _scaling(rows)
    # Only one copy is kept at a time, since scikit-learn makes its own.
    rows = rows.compress(usable, axis=1)
    weights = np.zeros((len(NAMES), len(basics["classes"])), np.float32)
    weights[usable], offsets = _linear(standardised(rows, mean[usable], scale[usable]), labels)
    rows, rates = rows.astype(float), _rates(plays, basics["classes"].tolist())
    trust, restlessness = _steadiest(rows[: len(steps)], labels[: len(steps)], steps, rates)
    features, thresholds, leaves = grow_forest(rows, labels, np.flatnonzero(usable), _ROUNDS)
    leaves *= 1 - _LINEAR_SHARE
    leaves[0] += (_LINEAR_SHARE * offsets - _log_shares(labels))[:, None]
    return Invariant(
        **basics | ({"area": ANYWHERE} if anywhere else {}),
        uses_rivals=any(play.sightings["rival"].any() for play in plays),
        uses_roles=any(play.sightings["tagger"].any() for play in plays),
        features=features,
        thresholds=thresholds,
        leaves=trust * leaves,
        mean=mean,
        scale=scale,
        weights=trust * _LINEAR_SHARE * weights,
        rates=restlessness * rates,
    )


def _examples(
    plays: Sequence[Play], classes: NDArray[np.str_], centre: Floats, anywhere: bool
) -> tuple[Floats, Indices, Floats]:
    """Features and classes of the plays as they were, and of variations on them.

    Also, for each of the first kind, the seconds since the one before.
    """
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
    steps = [
        np.diff(one.times[pick], prepend=-1e12) for one, pick in zip(plays, picks, strict=True)
    ]
    features, classes_of = zip(*parts, strict=True)
    return np.vstack(features), np.concatenate(classes_of), np.concatenate(steps)


def _log_shares(labels: Indices) -> Floats:
    """Taken from the scores, or the filter would count how common a class was at every instant."""
    return np.asarray(_UNBIASING * np.log(np.bincount(labels) / len(labels)))


def _steadiest(rows: Floats, labels: Indices, steps: Floats, rates: Floats) -> tuple[float, float]:
    """Factors for the scores and the rates: those that err and flicker least on unseen play."""
    block = min(_TRUST_SECONDS / np.median(steps), len(labels) / 4)
    is_trial = np.arange(len(labels)) // block % 2 == 1
    known, learnt = np.unique(labels[~is_trial], return_inverse=True)
    if len(known) < 2:
        return 1.0, 1.0
    columns = np.flatnonzero(_varying(rows))
    forest = grow_forest(rows[np.ix_(~is_trial, columns)], learnt, columns, _ROUNDS)
    scores = forest_scores(rows[is_trial], *forest) - _log_shares(learnt)
    truth, rates = labels[is_trial], rates[np.ix_(known, known)]
    elapsed = np.where(np.roll(is_trial, 1), steps, 1e12)[is_trial]
    is_next = elapsed[1:] <= 2 * np.median(elapsed)
    changes = int(np.count_nonzero(np.diff(truth)[is_next])) + 2

    def cost(factors: tuple[float, float]) -> float:
        even = np.full(len(known), 1 / len(known))
        beliefs = filter_scores(elapsed, factors[0] * scores, factors[1] * rates, even)
        guesses = known[beliefs.argmax(axis=1)]
        flicker = max(np.count_nonzero(np.diff(guesses)[is_next]) / changes - _MOST_CHANGES, 0)
        # Steadiness costs delay, which a short trial hardly shows.
        delay = -np.log(factors[0]) - 0.2 * np.log(factors[1])
        return float(np.mean(guesses != truth) + 0.2 * flicker + 0.015 * delay)

    return min(product(_TRUSTS, _RESTLESSNESS), key=cost)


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
    size = len(classes)
    follows, seconds, counts = np.full((size, size), 0.1), np.ones(size), np.full(size, 0.1)
    for play in plays:
        segments = [(classes.index(play.labels[a]), a, b) for a, b in play.segments()]
        for label, first, end in segments:
            seconds[label] += (end - first) * play.period
            counts[label] += 1
        for (before, _, end), (after, first, _) in pairwise(segments):
            # Anything may have happened in a long stretch without labels.
            is_next = play.times[first] - play.times[end - 1] <= max(_GAP_SECONDS, 2 * play.period)
            follows[before, after] += is_next
    np.fill_diagonal(follows, 0.0)
    return np.asarray(follows / follows.sum(axis=1, keepdims=True) * (counts / seconds)[:, None])
