"""Training a model of any kind."""

import re
from collections.abc import Sequence

import numpy as np
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from appliance.analysis.activity.invariant_training import train_invariant
from appliance.analysis.activity.paper_training import train_dst, train_svm
from appliance.behaviour.activity.from_clips import named
from appliance.behaviour.activity.play import Play, class_names
from appliance.model.errors import UserError
from appliance.storage.models.activity import (
    CONTROL_CHARACTER,
    LONGEST_NAME,
    LONGEST_WINDOW,
    MOST_CLASSES,
)
from native.activity.models import Model


def train(kind: str, plays: Sequence[Play], window: float, anywhere: bool = False) -> Model:
    """It learns from the labelled instants, and may look at whatever came before them."""
    if kind not in ("invariant", "svm", "dst"):
        raise UserError(f"There is no activity model {kind!r}. Choose invariant, svm or dst.")
    if kind != "invariant":
        check_window(window)
    plays = [play for play in plays if play.labels.any()]
    check_classes(plays)
    places = np.vstack([play.places for play in plays])
    basics = {
        "classes": np.array(class_names(plays)),
        "teams": np.array(sorted({play.team for play in plays} - {""}), str),
        "area": np.quantile(places, [0.002, 0.998], axis=0),
    }
    if kind == "invariant":
        # Boosting's threads wait for each other by spinning, and crawl on a busy machine.
        with threadpool_limits(1):
            return train_invariant(plays, basics, anywhere)
    if problem := unequal_sizes(plays):
        raise UserError(f"{problem} Use --model invariant, which takes any number.")
    return (train_svm if kind == "svm" else train_dst)(plays, window, basics)


def check_window(window: float) -> None:
    if not 0.01 <= window <= LONGEST_WINDOW:
        raise UserError(
            f"--window is {window:g}. Give seconds, not frames, from 0.01 to {LONGEST_WINDOW:g}."
        )


def check_classes(plays: Sequence[Play]) -> None:
    classes = class_names(plays)
    if not classes:
        raise UserError(
            "No instant has an activity. Add an activity column to the tracks, or give --labels "
            "a file of start,end,activity whose times are those of the tracks."
        )
    if odd := [name for name in classes if re.search(CONTROL_CHARACTER, name)]:
        raise UserError(f"The activity {odd[0][:40]!r} holds a control character. Retype it.")
    if len(longest := max(classes, key=len)) > LONGEST_NAME:
        raise UserError(
            f"The activity {longest[:40]!r}... has over {LONGEST_NAME} letters, the limit. "
            "Shorten it, or check the file's quotes."
        )
    if len(classes) == 1:
        raise UserError(f"The only activity is {classes[0]!r}. Label at least two.")
    if len(classes) > MOST_CLASSES:
        raise UserError(
            f"There are {len(classes)} activities, and the limit is {MOST_CLASSES}. "
            "Check the labels, or use --merge and --drop."
        )


def unequal_sizes(plays: Sequence[Play]) -> str | None:
    """Why the paper's models cannot learn from these plays, if so."""
    odd = next((play for play in plays if play.size != plays[0].size), None)
    if odd is None:
        return None
    return (
        f"{named(odd.name)} has {odd.size} players and {plays[0].name!r} has {plays[0].size}, but "
        "svm and dst need one number throughout."
    )
