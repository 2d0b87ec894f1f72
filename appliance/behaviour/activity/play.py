"""One session as the models take it: a group, its rivals, and what it was doing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from native.arrays import Flags, Floats, Indices, Records

Labels = NDArray[np.object_]

SLACK = 2e-3  # seconds, for times that were rounded
LONGEST_PERIOD = 10.0  # seconds between instants
_BREAK_SECONDS, _BREAK_PERIODS = 2.0, 3  # a gap longer than both ends a segment


@dataclass(frozen=True, eq=False)
class Play:
    """One session's positions and activity labels, by instant."""

    name: str
    team: str  # "" where the tracks name none
    size: int  # how many the group usually has
    times: Floats
    labels: Labels  # for each instant, and "" where there is none
    starts: Indices  # instant n has the rows from starts[n] to starts[n + 1]
    sightings: Records  # within an instant, in order of place
    seats: Indices  # each row's place in the paper's fixed order, or -1
    is_simulated: bool = False

    @cached_property
    def instants(self) -> Indices:
        """Each row's index into `times`."""
        return np.repeat(np.arange(len(self.times)), np.diff(self.starts))

    @cached_property
    def places(self) -> Floats:
        return np.column_stack([self.sightings["x"], self.sightings["y"]])

    @cached_property
    def period(self) -> float:
        """The usual time between instants, and 0 for only one."""
        return float(np.median(np.diff(self.times))) if len(self.times) > 1 else 0.0

    @property
    def seconds(self) -> float:
        return float(self.times[-1] - self.times[0]) + self.period

    def cut(self, first: int, end: int) -> Self:
        rows = slice(self.starts[first], self.starts[end])
        return replace(
            self,
            times=self.times[first:end],
            labels=self.labels[first:end],
            starts=self.starts[first : end + 1] - self.starts[first],
            sightings=self.sightings[rows],
            seats=self.seats[rows],
        )

    def spans(self, values: NDArray[np.generic]) -> list[tuple[int, int]]:
        """The first and the end of each unbroken run of instants with one value."""
        longest = max(_BREAK_SECONDS, min(_BREAK_PERIODS * self.period, LONGEST_PERIOD))
        changes = (values[1:] != values[:-1]) | (np.diff(self.times) > longest)
        return list(pairwise([0, *(np.flatnonzero(changes) + 1).tolist(), len(values)]))

    def segments(self) -> list[tuple[int, int]]:
        return [span for span in self.spans(self.labels) if self.labels[span[0]]]

    def at(self, times: Floats) -> Indices:
        """The latest instant at each time, or the first."""
        return np.maximum(np.searchsorted(self.times, times + SLACK, "right") - 1, 0)

    def every(self, seconds: float) -> Flags:
        """Marks the first instant in each stretch of this length."""
        return np.asarray(np.diff((self.times - self.times[0] + SLACK) // seconds, prepend=-1) > 0)


def class_names(plays: Sequence[Play]) -> list[str]:
    return sorted({label for play in plays for label in play.labels.tolist()} - {""})
