"""The site model: the field, its sensors and projectors, and the settings that people choose."""

import math
import re
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, Strict

from appliance.model.scene import Area
from appliance.model.sensors import KINECT_V1, MODELS, SensorModel
from appliance.site.display import DisplaySettings
from appliance.site.game import GameSettings, SteeringSettings
from appliance.site.hours import OpeningHours
from appliance.site.lessons import MAX_LESSONS, LessonPlan
from appliance.site.name import checked_name
from appliance.site.panel import PanelSettings
from appliance.site.section import Flag, Number, Section
from appliance.site.venue import (
    AugmentaSettings,
    MetricsSettings,
    OscSettings,
    ProjectorPower,
    TuioSettings,
)

MAX_SENSORS = MAX_PROJECTORS = MAX_MASKS = 64
MAX_NODE_SENSORS = 8
MAX_TILT_DEGREES = 80  # rigs are planned to 65, and may hang some way off
FARTHEST = 100  # metres from the origin, along x or y
ROOM_PER_PLAYER = 2.0  # square metres; with less, circles of the usual size are rarely apart

_LEAST_TURN = 0.01  # square metres between two edges; with less, no homography can be worked out

NODE_NAME = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,39}$"

NodeName = Annotated[str, Field(pattern=NODE_NAME)]
Pixels = Annotated[int, Strict(), Field(ge=0, le=32768)]
Extent = Annotated[Pixels, Field(gt=0)]
Coordinate = Annotated[Number, Field(ge=-FARTHEST, le=FARTHEST)]
_PixelPlace = Annotated[Number, Field(ge=-4096, le=8192)]  # a cropped picture's may lie outside it
Centre = tuple[_PixelPlace, _PixelPlace]
_FocalLength = Annotated[Number, Field(ge=20, le=20000)]
Focal = _FocalLength | tuple[_FocalLength, _FocalLength]  # one for both, or across and down
Side = Annotated[Number, Field(ge=1, le=50)]
Place = tuple[Coordinate, Coordinate]
Corners = tuple[Place, Place, Place, Place]
PICTURE_CORNERS = ((-1, 1), (1, 1), (1, -1), (-1, -1))  # across and up, in the order of `corners`


def _looks_down(rotation: tuple[float, float, float]) -> tuple[float, float, float]:
    downward = math.cos(math.radians(rotation[0])) * math.cos(math.radians(rotation[1]))
    if downward < math.cos(math.radians(MAX_TILT_DEGREES)):
        raise ValueError(f"the sensor is tilted over {MAX_TILT_DEGREES} degrees from straight down")
    return rotation


def _names_a_folder(name: str) -> str:
    if name != name.strip() or name.startswith(".") or re.search(r"[/\x00-\x1f\x7f-\x9f]", name):
        raise ValueError("it cannot name a folder")
    return name


def _can_be_opened(path: Path) -> Path:
    if "\0" in str(path):
        raise ValueError("it cannot name a file")
    return path


def _is_convex(corners: Corners) -> Corners:
    turns = []
    for index in range(4):
        (ax, ay), (bx, by), (cx, cy) = (corners[(index + step) % 4] for step in range(3))
        turns.append((bx - ax) * (cy - by) - (by - ay) * (cx - bx))
    if not (min(turns) > _LEAST_TURN or max(turns) < -_LEAST_TURN):
        raise ValueError("the corners do not go round a picture in order")
    return corners


Position = tuple[Coordinate, Coordinate, Annotated[Number, Field(ge=1.5, le=10)]]
Rotation = Annotated[tuple[Number, Number, Number], AfterValidator(_looks_down)]


def _known_model(name: str) -> str:
    if name not in MODELS:
        raise ValueError("no such camera model")
    return name


class PlayField(Section):
    size: tuple[Side, Side] = Field(description="width and depth in metres, as in [7.0, 6.0]")

    @property
    def player_limit(self) -> int:
        return max(int(self.size[0] * self.size[1] / ROOM_PER_PLAYER), 3)

    @property
    def area(self) -> Area:
        return Area(0.0, 0.0, *self.size)

    def contains(self, x: float, y: float, margin: float = 0.0) -> bool:
        return self.area.contains(x, y, margin)


class Sensor(Section):
    name: Annotated[str, AfterValidator(_names_a_folder)] = Field(
        min_length=1, max_length=60, description='a short name of its own, as in "south-west"'
    )
    model: Annotated[str, AfterValidator(_known_model)] = Field(
        default=KINECT_V1.name,
        description=" or ".join(f'"{name}"' for name in MODELS) + "; a D456 counts as a D455",
    )
    position: Position = Field(description="x, y and height in metres, as in [1.8, 1.6, 5.3]")
    rotation: Rotation = Field(
        default=(0.0, 0.0, 0.0),
        description="degrees about x, y and z; [0, 0, 0] looks straight down",
    )
    serial: str | None = Field(
        default=None,
        min_length=1,
        description='the camera\'s own serial, as in "A00362A01234567A" or "047322071071"',
    )
    node: NodeName | None = Field(
        default=None, description='the enrolled computer that it is plugged into, as in "north"'
    )
    focal: Focal | None = Field(
        default=None,
        description="the focal length in pixels, as in 575.8, or two, as in [430.2, 429.8]",
    )
    centre: Centre | None = Field(
        default=None, description="the optical centre in pixels, as in [314.5, 235.5]"
    )

    @property
    def sensor_model(self) -> SensorModel:
        return MODELS[self.model]


class Projector(Section):
    corners: Annotated[Corners, AfterValidator(_is_convex)] = Field(
        description="where the picture's top left, top right, bottom right and bottom left land "
        "on the floor, in metres, as in [[0, 6], [7, 6], [7, 0], [0, 0]]"
    )
    viewport: tuple[Pixels, Pixels, Extent, Extent] | None = Field(
        default=None,
        description="left, top, width and height in screen pixels, as in [0, 0, 1920, 1080]",
    )
    connector: str | None = Field(
        default=None,
        pattern=r"^[A-Za-z][A-Za-z0-9._-]{0,39}$",
        description='the output that it is plugged into, as `tagfloor status` names it: "HDMI-1"',
    )
    position: tuple[Coordinate, Coordinate, Annotated[Number, Field(ge=1, le=50)]] | None = Field(
        default=None, description="the lens's x, y and height in metres, as in [3.5, 3.0, 5.3]"
    )

    def lights(self, x: float, y: float, margin: float) -> bool:
        insides = [
            ((bx - ax) * (y - ay) - (by - ay) * (x - ax)) / math.hypot(bx - ax, by - ay)
            for (ax, ay), (bx, by) in pairwise((*self.corners, self.corners[0]))
        ]
        return min(insides) >= -margin or max(insides) <= margin  # a mirror reverses the order


class Mask(Section):
    """A part of the room in which nobody is looked for."""

    corners: tuple[Place, Place] = Field(
        description="two opposite corners in metres, as in [[6.5, 0], [8, 1.2]]"
    )

    @property
    def outline(self) -> Corners:
        """All four corners, in order."""
        (left, low), (right, high) = self.corners
        return (left, low), (right, low), (right, high), (left, high)

    def covers(self, x: Any, y: Any, margin: float = 0.0) -> Any:
        """Whether it covers a place, or each of arrays of places."""
        (left, right), (low, high) = map(sorted, zip(*self.corners, strict=True))
        is_across = (left - margin <= x) & (x <= right + margin)
        return is_across & (low - margin <= y) & (y <= high + margin)


class GyroscopeSettings(Section):
    enabled: Flag = Field(default=False, description="true or false")
    port: Annotated[Path, AfterValidator(_can_be_opened)] | None = Field(
        default=None, description='the dongle\'s port, as in "/dev/ttyACM0", or leave it out'
    )


class LogSettings(Section):
    tracks: Flag = Field(default=False, description="true or false")
    keep_days: Number = Field(default=90, ge=1, le=36500, description="days, as in 90")
    keep_megabytes: Number = Field(default=1000, ge=1, description="megabytes, as in 1000")


class Site(Section):
    name: Annotated[str, AfterValidator(checked_name)] | None = Field(
        default=None, description='a name, as in "North hall"'
    )
    field: PlayField = Field(description="a [field] table with its size")
    sensors: tuple[Sensor, ...] = Field(
        min_length=1,
        max_length=MAX_SENSORS,
        description=f"a [[sensors]] table for each of 1 to {MAX_SENSORS} sensors",
    )
    projectors: tuple[Projector, ...] = Field(
        default=(),
        max_length=MAX_PROJECTORS,
        description=f"a [[projectors]] table for each of up to {MAX_PROJECTORS} projectors",
    )
    masks: tuple[Mask, ...] = Field(
        default=(),
        max_length=MAX_MASKS,
        description=f"a [[masks]] table for each of up to {MAX_MASKS} areas",
    )
    gyroscopes: GyroscopeSettings = Field(
        default=GyroscopeSettings(), description="a [gyroscopes] table"
    )
    game: GameSettings = Field(default=GameSettings(), description="a [game] table")
    lessons: tuple[LessonPlan, ...] = Field(
        default=(),
        max_length=MAX_LESSONS,
        description=f"a [[lessons]] table for each of up to {MAX_LESSONS} lessons",
    )
    steering: SteeringSettings = Field(default=SteeringSettings(), description="a [steering] table")
    display: DisplaySettings = Field(default=DisplaySettings(), description="a [display] table")
    log: LogSettings = Field(default=LogSettings(), description="a [log] table")
    hours: OpeningHours | None = Field(default=None, description="an [hours] table")
    pjlink: tuple[ProjectorPower, ...] = Field(
        default=(), description="a [[pjlink]] table for each projector"
    )
    tuio: TuioSettings | None = Field(default=None, description="a [tuio] table")
    augmenta: AugmentaSettings | None = Field(default=None, description="an [augmenta] table")
    osc: OscSettings | None = Field(default=None, description="an [osc] table")
    metrics: MetricsSettings | None = Field(default=None, description="a [metrics] table")
    panel: PanelSettings | None = Field(default=None, description="a [panel] table")

    @property
    def player_limit(self) -> int:
        return self.game.player_limit or self.field.player_limit


def identities(sensors: Iterable[Sensor]) -> list[tuple[str | None, ...]]:
    """Which cameras they are, wherever they hang."""
    return [(sensor.name, sensor.model, sensor.serial, sensor.node) for sensor in sensors]


def stored_source(source: str, site: Site | None) -> str:
    """Files and the status call live frames `kinect` where all the cameras are Kinects."""
    models = {sensor.model for sensor in site.sensors} if site else set()
    return "kinect" if source == "camera" and models <= {KINECT_V1.name} else source


REFERENCE_SITE = Site(
    field=PlayField(size=(7.0, 6.0)),
    sensors=(
        Sensor(name="south-west", position=(1.8, 1.6, 5.3)),
        Sensor(name="south-east", position=(5.2, 1.6, 5.3)),
        Sensor(name="north-west", position=(1.8, 4.4, 5.3)),
        Sensor(name="north-east", position=(5.2, 4.4, 5.3)),
    ),
)
