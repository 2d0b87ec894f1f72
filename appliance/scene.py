"""What the engine tells the display to draw."""

from dataclasses import dataclass
from typing import ClassVar, Literal

Role = Literal["tagger", "runner"]
Point = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Circle:
    id: int
    x: float
    y: float
    vx: float
    vy: float
    radius: float
    role: Role
    protection: float  # the share of it that is left, 0 to 1
    measured: bool


@dataclass(frozen=True, slots=True)
class Scene:
    t: float
    circles: tuple[Circle, ...] = ()
    spark: Point | None = None  # something to step on, for nobody or one player


@dataclass(frozen=True, slots=True)
class SensorView:
    """The room from above, as the sensors see it."""

    t: float
    cell: float  # metres
    origin: Point  # of the first cell
    columns: int
    heights: bytes  # a byte per cell, in steps of HEIGHT_STEP, row by row from low y

    HEIGHT_STEP: ClassVar[float] = 0.02
