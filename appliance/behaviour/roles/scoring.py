"""Guessing roles from probabilities, and scoring the guesses as the tag paper does."""

from math import comb
from typing import Any, NamedTuple

import numpy as np

from appliance.behaviour.roles.ticks import Ticks
from appliance.model.clips import RUNNER, TAGGER, Clip
from native.arrays import Flags, Floats, Indices

REACTION_SECONDS = 1.2  # after a tag, in which players have not yet taken up their new roles


def likeliest(ticks: Ticks, p_tagger: Floats, taggers: Indices | int = 1) -> Flags:
    """The most probable players of each tick. A tie goes to the earlier id."""
    firsts, tick = ticks.starts[:-1], ticks.tick
    chosen, rows = np.zeros(len(tick), bool), np.arange(len(tick))
    wanted = np.minimum(taggers, np.diff(ticks.starts))
    for rank in range(wanted.max()):
        left = np.where(chosen, -1.0, p_tagger)
        is_best = left == np.maximum.reduceat(left, firsts)[tick]
        best = np.minimum.reduceat(np.where(is_best, rows, len(rows)), firsts)
        chosen[best[wanted > rank]] = True
    return chosen


def role_changes(clip: Clip) -> tuple[Indices, Indices]:
    """The rows at which a player has just become a tagger, and just stopped being one."""
    assert clip.role is not None
    rows = np.concatenate(clip.player_rows)
    rows = rows[clip.role[rows] >= RUNNER]
    is_tagger = clip.role[rows] == TAGGER
    changed = (np.diff(clip.player[rows]) == 0) & (is_tagger[1:] != is_tagger[:-1])
    return np.sort(rows[1:][changed & is_tagger[1:]]), np.sort(rows[1:][changed & ~is_tagger[1:]])


def settled(clip: Clip) -> Flags:
    """Which frames are outside the REACTION_SECONDS after each new tagger."""
    changes = np.append(-np.inf, clip.t[role_changes(clip)[0]])
    latest = changes[np.searchsorted(changes, clip.times, side="right") - 1]
    return np.asarray(clip.times - latest >= REACTION_SECONDS - 1e-6)


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


class Confusion(NamedTuple):
    """Rows counted by guess and then by truth, as in the paper's Table 2."""

    tagger_as_tagger: int
    runner_as_tagger: int
    tagger_as_runner: int
    runner_as_runner: int

    @classmethod
    def of(cls, guess: Flags, is_tagger: Flags) -> "Confusion":
        return cls(*np.bincount(3 - 2 * guess - is_tagger, minlength=4).tolist())

    @property
    def accuracy(self) -> float | None:
        return _ratio(self.tagger_as_tagger + self.runner_as_runner, sum(self))

    @property
    def tagger(self) -> dict[str, float | None]:
        return self._rates(self.tagger_as_tagger, self.runner_as_tagger, self.tagger_as_runner)

    @property
    def runner(self) -> dict[str, float | None]:
        return self._rates(self.runner_as_runner, self.tagger_as_runner, self.runner_as_tagger)

    @staticmethod
    def _rates(right: int, false: int, missed: int) -> dict[str, float | None]:
        return {"precision": _ratio(right, right + false), "recall": _ratio(right, right + missed)}


class Score(NamedTuple):
    """A guess's score as counts, so that those of several clips add up."""

    confusion: Confusion
    frames: int
    wrong_frames: int  # in which anyone's role is guessed wrong
    settled_frames: int
    wrong_settled_frames: int
    frames_by_chance: float  # in which taggers drawn at random would all be right
    right_by_chance: float  # rows, if the right number of taggers were drawn at random

    @property
    def wrong(self) -> float | None:
        return _ratio(self.wrong_frames, self.frames)

    @property
    def right(self) -> float | None:
        return _ratio(self.frames - self.wrong_frames, self.frames)

    @property
    def chance(self) -> float | None:
        return _ratio(self.frames_by_chance, self.frames)

    @property
    def wrong_when_settled(self) -> float | None:
        return _ratio(self.wrong_settled_frames, self.settled_frames)

    @property
    def baselines(self) -> dict[str, float | None]:
        rows = sum(self.confusion)
        taggers = self.confusion.tagger_as_tagger + self.confusion.tagger_as_runner
        return {
            "random": _ratio(self.right_by_chance, rows),
            "all_runners": _ratio(rows - taggers, rows),
            "all_taggers": _ratio(taggers, rows),
        }

    def figures(self) -> dict[str, Any]:
        return {
            "scored_frames": self.frames,
            "right_frames": self.right,
            "right_frames_by_chance": self.chance,
            "accuracy": self.confusion.accuracy,
            "tagger": self.confusion.tagger,
            "runner": self.confusion.runner,
            "confusion": self.confusion._asdict(),
            "baselines": self.baselines,
            "wrong_frames": self.wrong,
            "wrong_settled_frames": self.wrong_when_settled,
        }


class Scorer:
    """Scores any number of guesses at one clip. Blank and frozen roles are left out."""

    def __init__(self, clip: Clip) -> None:
        assert clip.role is not None
        self._known = (clip.role == RUNNER) | (clip.role == TAGGER)
        self._is_tagger, self._frame = clip.role[self._known] == TAGGER, clip.frame[self._known]
        players = np.bincount(self._frame, minlength=len(clip.times))
        self._scored, self._settled = players > 0, (players > 0) & settled(clip)
        taggers = np.bincount(self._frame, self._is_tagger, len(clip.times))
        right = (taggers**2 + (players - taggers) ** 2) / np.maximum(players, 1)
        kinds, counts = np.unique((players + 1j * taggers)[self._scored], return_counts=True)
        ways = [float(comb(int(kind.real), int(kind.imag))) for kind in kinds]
        self._by_chance = float((counts / ways).sum()), float(right.sum())

    def score(self, guess: Flags) -> Score:
        guess, wrong = guess[self._known], np.zeros(len(self._scored), bool)
        wrong[self._frame[guess != self._is_tagger]] = True
        frames = (self._scored, wrong, self._settled, wrong & self._settled)
        scored, mistaken, calm, mistaken_when_calm = (int(mask.sum()) for mask in frames)
        confusion = Confusion.of(guess, self._is_tagger)
        return Score(confusion, scored, mistaken, calm, mistaken_when_calm, *self._by_chance)


def total(scores: list[Score]) -> Score:
    confusions, *counts = zip(*scores, strict=True)
    return Score(Confusion(*map(sum, zip(*confusions, strict=True))), *map(sum, counts))


def usual_taggers(clip: Clip) -> int:
    """The commonest number of assigned taggers, among the frames that have any."""
    if clip.role is None:
        return 1
    counts = np.bincount(clip.frame[clip.role == TAGGER])
    return int(np.bincount(counts[counts > 0], minlength=2)[1:].argmax()) + 1
