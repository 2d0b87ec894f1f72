"""The group paper's second experiment: labelling every instant, from the past alone."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from appliance.analysis.activity.splits import for_training, halved
from appliance.analysis.activity.training import train
from appliance.behaviour.activity.labelling import label
from appliance.behaviour.activity.play import Labels, Play, class_names
from appliance.model.errors import UserError
from native.activity.models import Model
from native.arrays import Flags


@dataclass(frozen=True)
class Tested:
    play: Play
    is_scored: Flags
    guesses: dict[str, Labels]  # by each kind of model


@dataclass(frozen=True)
class Continuous:
    split: Literal["session", "segment", "leave-one-out", "saved"]
    tested: list[Tested]

    def figures(self, kind: str) -> dict[str, Any]:
        truth = np.concatenate([one.play.labels[one.is_scored] for one in self.tested])
        guesses = np.concatenate([one.guesses[kind][one.is_scored] for one in self.tested])
        recalls = {one: float(np.mean(guesses[truth == one] == one)) for one in sorted({*truth})}
        delays = [delay for one in self.tested for delay in _delays(one, kind)]
        changes = sum(_changes(one.guesses[kind]) for one in self.tested)
        return {
            "frames": len(truth),
            "errors": int(np.count_nonzero(guesses != truth)),
            "accuracy": float(np.mean(guesses == truth)),
            "mean_recall": float(np.mean(list(recalls.values()))),
            "recall": recalls,
            "confusion": {
                one: dict(sorted(Counter(guesses[truth == one].tolist()).items()))
                for one in recalls
            },
            "median_delay_s": float(np.median(delays)) if delays and changes else None,
            "changes_a_minute": changes / self._minutes(),
        }

    def session_accuracies(self) -> list[dict[str, Any]]:
        return [
            {"session": one.play.name}
            | {
                kind: float(np.mean((guesses == one.play.labels)[one.is_scored]))
                for kind, guesses in one.guesses.items()
            }
            for one in self.tested
        ]

    def commonest_share(self) -> float:
        """What a model would get right that always gave one label."""
        counts = Counter(name for one in self.tested for name in one.play.labels[one.is_scored])
        return max(counts.values()) / counts.total()

    def true_changes_a_minute(self) -> float:
        labels = (one.play.labels for one in self.tested)
        return sum(_changes(some[some != ""]) for some in labels) / self._minutes()

    def _minutes(self) -> float:
        return max(sum(one.play.seconds for one in self.tested), 1.0) / 60


def label_continuously(
    plays: Sequence[Play],
    kinds: Sequence[str],
    window: float,
    seed: int,
    on_progress: Callable[[float], None],
) -> Continuous:
    """Trains on the first half of the sessions if that has every class, or on random segments."""
    plays = [play for play in plays if play.labels.any()]
    first, rest = plays[: len(plays) // 2], plays[len(plays) // 2 :]
    by_session = class_names(first) == class_names(plays)
    if by_session:
        tests = [(play, play.labels != "") for play in rest]
    else:
        first, tests = _split_segments(plays, seed)
    tested = [Tested(play, is_scored, {}) for play, is_scored in tests]
    for done, kind in enumerate(kinds, 1):
        model = train(kind, first if by_session else for_training(kind, first, window), window)
        for one in tested:
            one.guesses[kind] = label(model, one.play)
        on_progress(done / len(kinds))
    return Continuous("session" if by_session else "segment", tested)


def leave_one_out(
    plays: Sequence[Play], kinds: Sequence[str], window: float, on_progress: Callable[[float], None]
) -> Continuous:
    """Each session is labelled by models that were trained on all the others."""
    plays, tested = [play for play in plays if play.labels.any()], []
    rests = [[other for other in plays if other is not play] for play in plays]
    if any(len(class_names(rest)) < 2 for rest in rests):
        raise UserError(
            "--leave-one-out needs several labelled sessions, with two activities among the rest "
            "whichever is left out. Add a session column, or leave the option out."
        )
    for play, rest in zip(plays, rests, strict=True):
        guesses = {kind: label(train(kind, rest, window), play) for kind in kinds}
        tested.append(Tested(play, play.labels != "", guesses))
        on_progress(len(tested) / len(plays))
    return Continuous("leave-one-out", tested)


def label_by(model: Model, plays: Sequence[Play]) -> Continuous:
    labelled = [play for play in plays if play.labels.any()]
    tested = [
        Tested(play, play.labels != "", {model.kind: label(model, play)}) for play in labelled
    ]
    return Continuous("saved", tested)


def _split_segments(
    plays: Sequence[Play], seed: int
) -> tuple[list[Play], list[tuple[Play, Flags]]]:
    """Training segments that touch stay joined, which shows how one activity leads to another."""
    names = [play.labels[first] for play in plays for first, _ in play.segments()]
    chosen = halved(names, np.random.default_rng(seed))
    if len(set(np.array(names)[chosen])) < 2:
        raise UserError(
            f"There are only {len(names)} labelled segments, which is too few to train on half "
            "and test on the rest. Label at least two of each activity."
        )
    choices, cuts, tests = iter(chosen), [], []
    for play in plays:
        is_training = np.zeros(len(play.times), bool)
        for first, end in play.segments():
            is_training[first:end] = next(choices)
        cuts += [play.cut(*span) for span in play.spans(is_training) if is_training[span[0]]]
        if (is_scored := (play.labels != "") & ~is_training).any():
            tests.append((play, is_scored))
    return cuts, tests


def _changes(labels: Labels) -> int:
    return int(np.count_nonzero(labels[1:] != labels[:-1]))


def _delays(tested: Tested, kind: str) -> list[float]:
    """From each change of activity to its first right label, or to its end if none comes."""
    play, delays = tested.play, []
    for first, end in play.segments():
        if first and tested.is_scored[first]:
            times, guesses = play.times[first:end], tested.guesses[kind][first:end]
            right = times[guesses == play.labels[first]]
            found = right[0] if len(right) else times[-1] + play.period
            delays.append(float(found - times[0]))
    return delays
