"""The group paper's figure 4: principal components of single players, and of the whole group."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from appliance.behaviour.activity.paper_features import labelled_features
from appliance.behaviour.activity.play import Labels, Play
from native.arrays import Floats

_MOST_POINTS = 4000


@dataclass(frozen=True)
class PrincipalComponents:
    points: Floats  # a random sample
    labels: Labels
    shares: Floats  # of the variance, on each axis


def projections(
    plays: Sequence[Play], window: float
) -> tuple[PrincipalComponents, PrincipalComponents]:
    """The components of individuals and of the group, from sessions of the commonest size."""
    plays = [play for play in plays if play.labels.any()]
    size = np.bincount([play.size for play in plays]).argmax()
    features, labels = labelled_features([play for play in plays if play.size == size], window)
    return (
        _project(features.reshape(-1, features.shape[2]), labels.repeat(size)),
        _project(features.reshape(len(features), -1), labels),
    )


def _project(rows: Floats, labels: Labels) -> PrincipalComponents:
    rows, pca = StandardScaler().fit_transform(rows), PCA(2, random_state=0)
    shown = np.random.default_rng(0).permutation(len(rows))[:_MOST_POINTS]
    with np.errstate(invalid="ignore"):  # nobody may have moved
        points = pca.fit(rows).transform(rows[shown])
    return PrincipalComponents(points, labels[shown], pca.explained_variance_ratio_)
