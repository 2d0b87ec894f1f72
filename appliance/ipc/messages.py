"""What passes over the sockets. Each packet is one message: its kind, a newline and JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict, TypeAdapter

from appliance.faults.table import Fault
from appliance.ipc.commands import CommandRequest
from appliance.model.events import Event
from appliance.model.frames import Shape
from appliance.model.headings import HeadingSample
from appliance.model.scene import Guide, Places, Scene, SensorView
from appliance.site.outputs import Viewport
from appliance.site.panel import PanelSettings
from appliance.site.schema import Site

ProjectorState = Literal["off", "on", "cooling", "warming"]
PartTrouble = Literal["warning", "error"]

Topic = Literal[
    "scene", "places", "view", "headings", "faults", "guide", "cue", "dark", "events", "qr"
]

FRAMES = b"frames\n"  # asks for the shared frames


@dataclass(frozen=True)
class VenueCue:
    field: tuple[float, float]  # as calibrated, which only the engine knows
    wants_light: bool


@dataclass(frozen=True)
class ProjectorHealth:
    name: str
    power: ProjectorState | None = None  # None while it does not say
    lamp_hours: Sequence[int] = ()  # of each lamp, as last heard
    troubles: Mapping[str, PartTrouble] = field(default_factory=dict)  # by part


@dataclass(frozen=True)
class VenueHealth:
    t: float
    projectors: Sequence[ProjectorHealth]
    tuio: str | None  # where it is sent
    metrics: str | None  # the file
    faults: Sequence[Fault]
    augmenta: str | None = None
    osc: str | None = None


@dataclass(frozen=True)
class PanelHealth:
    t: float
    url: str | None  # None while it serves nothing
    pages: int  # that are open
    faults: Sequence[Fault]
    qr: Sequence[str] = ()  # a pairing code for the floor, as rows of 0 and 1


@dataclass(frozen=True)
class PanelCue:
    """The answer to a `PanelHealth`, since the panel cannot read the site file."""

    settings: PanelSettings | None
    pairing_asked_at: float | None  # when staff asked for a code on the floor


@dataclass(frozen=True)
class FrameLayout:
    """What the engine's frames are of. It is sent with a descriptor for each sensor's mailbox."""

    site: Site
    shapes: Sequence[Shape]
    source: str
    calibration: Path | None  # its folder


@dataclass(frozen=True)
class DisplayHealth:
    """The display may write nowhere, so it tells the engine."""

    t: float
    frames: int  # drawn since it started
    rate: float
    size: tuple[int, int] | None
    faults: Sequence[Fault]
    outputs: Mapping[str, Viewport] = field(default_factory=dict)  # that show a picture
    unlit: Sequence[int] = ()  # the projectors that are sent none, from 0


_CONTENTS: dict[str, Any] = {
    "scene": Scene,
    "places": Places,
    "view": SensorView,
    "headings": list[HeadingSample],
    "faults": list[Fault],
    "guide": Guide,
    "cue": VenueCue,
    "dark": list[int],  # the projectors that say they give no light
    "events": list[tuple[int, Event]],  # numbered
    "acknowledge": int,  # the number of the last event that was passed on
    "rig": FrameLayout,
    "command": CommandRequest,
    "subscribe": frozenset[Topic],
    "display": DisplayHealth,
    "venue": VenueHealth,
    "panel": PanelHealth,
    "panel_cue": PanelCue,
    "pairing": bool,  # whether staff want a code on the floor
    "qr": list[str],
}
_CONFIG = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", allow_inf_nan=False)
# Wrapped in a tuple, since pydantic takes no settings for a bare dataclass.
_CODECS: dict[str, TypeAdapter[Any]] = {
    kind: TypeAdapter(tuple[content], config=_CONFIG)  # type: ignore[valid-type]
    for kind, content in _CONTENTS.items()
}


def encode(kind: str, content: Any) -> bytes:
    return f"{kind}\n".encode() + _CODECS[kind].dump_json((content,))


def decode(packet: bytes) -> tuple[str, Any]:
    """The kind and the content. Raises ValueError if it is no message."""
    head, _, body = packet.partition(b"\n")
    if (kind := head.decode()) not in _CODECS:
        raise ValueError("unknown kind of message")
    return kind, _CODECS[kind].validate_json(body)[0]


def venue_socket(path: Path) -> Path:
    """In a folder of its own, which the venue's unit is shown without the rest."""
    return path.parent / "venue" / path.name


def panel_socket(path: Path) -> Path:
    """Likewise, for the panel's unit."""
    return path.parent / "panel" / path.name
