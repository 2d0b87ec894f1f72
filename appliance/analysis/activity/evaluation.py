"""All of the group paper's experiments on one set of tracks, and their figures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from appliance.analysis.activity.by_segment import AtLength, SegmentExperiment
from appliance.analysis.activity.continuous import (
    Continuous,
    label_by,
    label_continuously,
    leave_one_out,
)
from appliance.analysis.activity.training import check_classes, unequal_sizes
from appliance.analysis.text import SIMULATED
from appliance.behaviour.activity.from_clips import renamed
from appliance.behaviour.activity.labelling import check_fit
from appliance.behaviour.activity.play import Play, class_names
from appliance.model.errors import UserError
from native.activity.models import Model


@dataclass(frozen=True)
class ActivityEvaluation:
    plays: Sequence[Play]
    settings: SegmentExperiment
    continuous: Continuous
    by_length: list[AtLength]
    notes: list[str]

    def figures(self) -> dict[str, Any]:
        kinds = self.settings.kinds
        guessed = {
            name for one in self.continuous.tested for g in one.guesses.values() for name in g
        }
        return {
            "classes": sorted({*class_names(self.plays), *guessed}),
            "window": self.settings.window,
            "runs": self.settings.runs,
            "continuous": {
                "split": self.continuous.split,
                "true_changes_a_minute": self.continuous.true_changes_a_minute(),
                "commonest_share": self.continuous.commonest_share(),
                "models": {kind: self.continuous.figures(kind) for kind in kinds},
                "sessions": self.continuous.session_accuracies(),
            },
            "segments": [
                {
                    "min_seconds": one.seconds,
                    "segments": one.segments,
                    "models": {
                        kind: {"accuracy": float(np.mean(runs)), "sd": float(np.std(runs))}
                        for kind, runs in one.accuracies.items()
                    },
                }
                for one in self.by_length
            ],
            "notes": self.notes,
        }


def evaluate(
    plays: Sequence[Play],
    settings: SegmentExperiment,
    jobs: int = 1,
    on_progress: Callable[[float], None] = lambda _: None,
    leaves_one_out: bool = False,
) -> ActivityEvaluation:
    check_classes(plays)
    notes = [SIMULATED] * any(play.is_simulated for play in plays)
    problem = unequal_sizes([play for play in plays if play.labels.any()])
    if problem and set(settings.kinds) != {"invariant"}:
        if "invariant" not in settings.kinds:
            raise UserError(f"{problem} Use --model invariant, which takes any number.")
        settings = replace(settings, kinds=["invariant"])
        notes.append(f"{problem} They are left out.")
    first = 2 / (2 + settings.runs * len(settings.lengths))  # it is the work of about two splits
    if leaves_one_out:
        first = max(first, 0.5)
        continuous = leave_one_out(
            plays, settings.kinds, settings.window, lambda n: on_progress(first * n)
        )
    else:
        continuous = label_continuously(
            plays, settings.kinds, settings.window, settings.seed, lambda n: on_progress(first * n)
        )
    by_length = []
    if settings.runs:
        by_length = settings.run(plays, jobs, lambda n: on_progress(first + (1 - first) * n))
    if settings.runs and (missing := set(settings.lengths) - {one.seconds for one in by_length}):
        notes.append(
            f"Too few segments last {min(missing):g} s and outlast the window to be split in two, "
            "so that length and any longer are left out. A shorter --window keeps more."
        )
    return ActivityEvaluation(plays, settings, continuous, by_length, notes)


def evaluate_saved(model: Model, plays: Sequence[Play], window: float) -> ActivityEvaluation:
    """Scores a model that was trained elsewhere. Nothing is trained."""
    check_fit(model, plays)
    known, names = {name.casefold(): name for name in model.classes.tolist()}, class_names(plays)
    spelt = {name: known[name.casefold()] for name in names if name.casefold() in known}
    if not spelt:
        raise UserError(
            f"No instant has one of the model's activities: {', '.join(known.values())}. "
            "Label the tracks with those, or rename theirs with --merge."
        )
    plays, notes = renamed(plays, spelt), [SIMULATED] * any(play.is_simulated for play in plays)
    if unknown := [name for name in names if name not in spelt]:
        notes.append(
            f"The model never learnt {', '.join(unknown)}, so those instants count as wrong."
        )
    settings = SegmentExperiment([model.kind], getattr(model, "window", window), [], 0, 0)
    return ActivityEvaluation(plays, settings, label_by(model, plays), [], notes)
