"""Dividing labelled play into training and test. What training gets is cut clear of the rest."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from appliance.behaviour.activity.paper_features import first_settled
from appliance.behaviour.activity.play import Play, class_names
from native.arrays import Flags


def halved(labels: Sequence[str], rng: np.random.Generator) -> Flags:
    """Marks a random half of the segments for training, and as nearly half of each class."""
    order = np.lexsort((rng.random(len(labels)), np.array(labels)))
    is_training = np.zeros(len(labels), bool)
    is_training[order[rng.integers(2) :: 2]] = True
    return is_training


def for_training(kind: str, cuts: Sequence[Play], window: float) -> list[Play]:
    """The paper's features need a window of past, so its models skip each cut's first."""
    settled = [_settled(cut, window) for cut in cuts]
    return settled if kind != "invariant" and len(class_names(settled)) > 1 else list(cuts)


def _settled(cut: Play, window: float) -> Play:
    first, labels = first_settled(cut, window), cut.labels.copy()
    if first < len(labels):
        labels[:first] = ""
    return replace(cut, labels=labels)
