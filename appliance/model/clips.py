"""Stored tracks in memory: one session of a tracks file, or one logged game."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from appliance.model.events import Event
from native.arrays import Floats, Indices

ROLES = ("runner", "tagger", "frozen")
UNKNOWN, RUNNER, TAGGER, FROZEN = -1, 0, 1, 2


@dataclass(frozen=True, eq=False)
class Clip:
    """Columns with a row for each player at each instant, in order of time and then of player."""

    name: str  # "" in a file without sessions
    ids: tuple[str, ...]  # in natural order, so 2 comes before 10
    t: Floats
    player: Indices  # an index into `ids`
    xy: Floats
    role: NDArray[np.int8] | None = None  # an index into ROLES, or UNKNOWN
    activity: NDArray[np.object_] | None = None  # text, which is "" where the cell is blank
    team: NDArray[np.object_] | None = None
    has_stated_units: bool = False  # the file says that it is in seconds and metres
    source: str | None = None  # simulation, recording, camera or kinect
    # Only a game log or an export knows these.
    field: tuple[float, float] | None = None
    events: tuple[Event, ...] = ()

    @cached_property
    def frame(self) -> Indices:
        """Each row's index into `times`."""
        return np.cumsum(np.diff(self.t, prepend=self.t[:1]) > 0)

    @cached_property
    def starts(self) -> Indices:
        """Frame k is rows `starts[k]` to `starts[k + 1]`."""
        return np.flatnonzero(np.diff(self.t, prepend=-np.inf, append=np.inf))[: len(self.t) + 1]

    @cached_property
    def times(self) -> Floats:
        return self.t[self.starts[:-1]]

    @cached_property
    def player_rows(self) -> list[Indices]:
        """For each of `ids`, its rows in order of time."""
        ends = np.cumsum(np.bincount(self.player, minlength=len(self.ids)))
        return np.split(np.argsort(self.player, kind="stable"), ends)[:-1]

    def paths(self) -> list[Floats]:
        """For each of `ids`, rows of t, x and y."""
        return [np.column_stack([self.t[rows], self.xy[rows]]) for rows in self.player_rows]

    def take(self, rows: NDArray[Any] | slice) -> Self:
        """Only these rows, which must stay in order. It keeps all of `ids`."""
        names = ("t", "player", "xy", "role", "activity", "team")
        columns = {name: getattr(self, name) for name in names}
        return replace(self, **{name: a[rows] for name, a in columns.items() if a is not None})
