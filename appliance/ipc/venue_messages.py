"""What the engine and the venue's process tell each other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from appliance.faults.table import Fault

Power = Literal["off", "on", "cooling", "warming"]
Trouble = Literal["warning", "error"]


@dataclass(frozen=True)
class Cue:
    field: tuple[float, float]  # as calibrated, which only the engine knows
    wants_light: bool


@dataclass(frozen=True)
class ProjectorHealth:
    name: str
    power: Power | None = None  # None while it does not say
    lamp_hours: Sequence[int] = ()  # of each lamp, as last heard
    troubles: Mapping[str, Trouble] = field(default_factory=dict)  # by part


@dataclass(frozen=True)
class VenueHealth:
    t: float
    projectors: Sequence[ProjectorHealth]
    tuio: str | None  # where it is sent
    metrics: str | None  # the file
    faults: Sequence[Fault]
