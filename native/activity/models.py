"""The arrays that an activity model is made of. Each names its type and its dimensions."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from native.arrays import Floats


@dataclass(frozen=True, eq=False)
class Basics:
    classes: Annotated[NDArray[np.str_], "U", "classes"]
    teams: Annotated[NDArray[np.str_], "U", "teams"]  # whose activity it learnt, where named
    area: Annotated[Floats, "f8", "2 2"]  # the lowest and highest x and y that it knows


@dataclass(frozen=True, eq=False)
class Invariant(Basics):
    kind: ClassVar[str] = "invariant"

    uses_rivals: Annotated[bool, "?", ""]
    uses_roles: Annotated[bool, "?", ""]
    features: Annotated[NDArray[np.int16], "i2", "rounds classes forks"]
    thresholds: Annotated[NDArray[np.float32], "f4", "rounds classes forks"]
    leaves: Annotated[NDArray[np.float32], "f4", "rounds classes leaves"]
    mean: Annotated[NDArray[np.float32], "f4", "features"]
    scale: Annotated[NDArray[np.float32], "f4", "features"]
    weights: Annotated[NDArray[np.float32], "f4", "features classes"]  # of the linear part
    rates: Annotated[Floats, "f8", "classes classes"]  # of change, a second


@dataclass(frozen=True, eq=False)
class Svm(Basics):
    kind: ClassVar[str] = "svm"

    window: Annotated[float, "f8", ""]
    mean: Annotated[Floats, "f8", "players 5"]
    scale: Annotated[Floats, "f8", "players 5"]
    gamma: Annotated[float, "f8", ""]
    vectors: Annotated[Floats, "f8", "vectors players 5"]
    weights: Annotated[Floats, "f8", "vectors classes"]
    offsets: Annotated[Floats, "f8", "classes"]


class Tree(NamedTuple):
    """A dynamical systems tree. Each table of odds has a last row for the first step.

    Of a leaf's motions and noises, [0] gives its first hidden state and [1] each later one.
    """

    mode_odds: Floats  # mode before, mode
    switch_odds: Floats  # leaf, mode, switch before, switch
    motions: Floats  # leaf, 2, switch, hidden, hidden before and 1
    motion_noises: Floats  # leaf, 2, switch, hidden, hidden
    views: Floats  # leaf, observed, hidden and 1
    view_noises: Floats  # leaf, observed: variances


@dataclass(frozen=True, eq=False)
class Dst(Basics):
    """A tree for each class."""

    kind: ClassVar[str] = "dst"

    window: Annotated[float, "f8", ""]
    mean: Annotated[Floats, "f8", "players 5"]
    scale: Annotated[Floats, "f8", "players 5"]
    step: Annotated[float, "f8", ""]  # seconds
    mode_odds: Annotated[Floats, "f8", "classes modes+1 modes"]
    switch_odds: Annotated[Floats, "f8", "classes players modes switches+1 switches"]
    motions: Annotated[Floats, "f8", "classes players 2 switches hidden hidden+1"]
    motion_noises: Annotated[Floats, "f8", "classes players 2 switches hidden hidden"]
    views: Annotated[Floats, "f8", "classes players 5 hidden+1"]
    view_noises: Annotated[Floats, "f8", "classes players 5"]

    def trees(self) -> list[Tree]:
        return list(map(Tree, *(getattr(self, name) for name in Tree._fields)))


Model = Invariant | Svm | Dst
