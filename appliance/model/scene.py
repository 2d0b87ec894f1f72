"""What the engine tells the display to draw: the game, or a guide for the installer."""

from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar, Literal, NamedTuple

Role = Literal["tagger", "runner", "frozen"]
Phase = Literal[
    "idle", "countdown", "playing", "paused", "round_over", "resting", "closing", "closed"
]
PauseCause = Literal["staff", "crowded", "someone_down"]
Power = Literal["bigger", "smaller", "shield"]
MomentKind = Literal["tag", "rescue", "power_up", "spark", "point", "goal", "cheer"]
Point = tuple[float, float]
Team = Literal["blue", "orange"]
Colour = Literal[Team, "green", "pink", "purple", "cyan", "yellow", "white", "grey"]
Ending = Literal[Team, "draw", "goal_reached", "record", "finished"]

TEAMS: tuple[Team, Team] = "blue", "orange"
MOMENT_SECONDS = 1.0
LOOKS = 30  # so many players can each have a picture of their own


class Area(NamedTuple):
    """A rectangle of the floor, by its corner nearest the origin and its size."""

    x: float
    y: float
    width: float
    depth: float

    def at(self, across: float, up: float) -> Point:
        """The place at these shares of its width and depth."""
        return self.x + across * self.width, self.y + up * self.depth

    def contains(self, x: float, y: float, margin: float = 0.0) -> bool:
        across, up = x - self.x, y - self.y
        return -margin <= across <= self.width + margin and -margin <= up <= self.depth + margin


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
    shield: float = 0.0  # likewise, of a power-up's
    glow: float = 0.0  # 0 to 1, for good play
    streak: float = 0.0  # 0 to 1, for a long untagged run
    must_wait: bool = False  # a tagger who cannot tag yet
    look: int = 0  # chooses their own colour and picture
    waits_with: int | None = None  # the group of a bystander who waits for a turn
    helps: int | None = None  # the id of the player whom a bystander pushes or leads
    team: Team | None = None


@dataclass(frozen=True, slots=True)
class Turn:
    """A class that is too large for the field plays in groups, which are counted from 0."""

    group: int
    groups: int
    is_beginning: bool = False  # the group is being called in

    @property
    def next_group(self) -> int:
        return (self.group + 1) % self.groups


def group_name(group: int) -> str:
    """A letter, since the floor's numbers are seconds."""
    return chr(ord("A") + group % 26) * (1 + group // 26)


@dataclass(frozen=True, slots=True)
class Rest:
    """No game is played: a lesson begins or is done, another game is next, or no time is booked."""

    kind: Literal["lesson", "next", "done", "time_up", "no_session"]
    next_mode: str | None = None
    played: int = 0  # of a lesson's games
    games: int = 0
    minutes: float = 0.0  # that the lesson will take, or that were played in it
    metres: int = 0  # run by the whole group


@dataclass(frozen=True, slots=True)
class Choices:
    """Staff's settings. Where one is None, the site file's holds."""

    round_seconds: float | None = None
    volume: float | None = None
    calm: bool | None = None
    language: str | None = None


@dataclass(frozen=True, slots=True)
class PowerUp:
    kind: Power
    x: float
    y: float


@dataclass(frozen=True, slots=True)
class Moment:
    """It stays in the scenes for a second, so that a display which misses one still marks it."""

    t: float
    kind: MomentKind
    x: float
    y: float


@dataclass(frozen=True, slots=True)
class Shape:
    """Something that a game draws. `game/scored/shapes.py` says what each kind takes."""

    kind: Literal["ground", "box", "disc", "ring", "line", "icon", "text"]
    x: float
    y: float
    size: float
    colour: Colour
    is_bright: bool = False  # then it lies over the players
    name: str = ""  # of an icon, or the text itself
    extent: Point = (0.0, 0.0)  # a box's width and depth, or the way to a line's other end
    share: float = 1.0  # of a ring that is drawn
    owner: int | None = None  # the look of the player whom it is for


@dataclass(frozen=True, slots=True)
class Tiles:
    """Hexagons that cover an area, each so wide, in the order of `honeycomb`."""

    area: Area
    size: float
    colours: tuple[Colour | None, ...]


@lru_cache(8)
def honeycomb(area: Area, size: float) -> tuple[complex, ...]:
    """The middles of the hexagons of that width which fit the area."""
    rise, middle = size * 3**0.5 / 2, complex(*area.at(0.5, 0.5))
    columns, rows = max(int(area.width / size), 2), max(int(area.depth / rise), 1)
    first = middle - complex((columns - 1) * size, (rows - 1) * rise) / 2
    return tuple(
        first + complex((column + row % 2 / 2) * size, row * rise)
        for row in range(rows)
        for column in range(columns - row % 2)
    )


@dataclass(frozen=True, slots=True)
class Score:
    points: tuple[int, ...]  # of each of the `TEAMS`, or one number for the whole group
    progress: float | None = None  # toward a shared goal, 0 to 1
    ending: Ending | None = None  # once the round is over


@dataclass(frozen=True, slots=True)
class Hint:
    """What explains a game for which the display has no pictures of its own."""

    icon: str
    words: str


@dataclass(frozen=True, slots=True)
class Scene:
    t: float
    circles: tuple[Circle, ...] = ()
    spark: Point | None = None  # something to step on, for nobody or one player
    phase: Phase = "playing"
    mode: str = "classic"
    seconds_left: float | None = None  # of a countdown, a timed round, its break or the closing
    pause_cause: PauseCause | None = None
    arrows: tuple[tuple[int, int], ...] = ()  # from a tagger's id to a runner's
    power_ups: tuple[PowerUp, ...] = ()
    moments: tuple[Moment, ...] = ()
    pace: float = 0.0  # 0 to 1, raised while the group stands about
    scale: float = 1.0  # of circles and effects, which shrink as the field fills
    bystanders: tuple[Circle, ...] = ()  # on the field, but not players: they wait, or help
    turn: Turn | None = None
    rest: Rest | None = None
    choices: Choices = Choices()
    area: Area | None = None  # to which play keeps, while part of the field is dark
    shapes: tuple[Shape, ...] = ()
    tiles: Tiles | None = None
    score: Score | None = None
    has_music: bool = False
    hint: Hint | None = None


@dataclass(frozen=True, slots=True)
class Places:
    """Where everyone is after a sensor's frame, which is sooner than the next scene would say."""

    t: float
    tracks: list[tuple[int, float, float, float, float]]  # id, x, y, vx and vy


@dataclass(frozen=True, slots=True)
class SensorView:
    """The room from above, as the sensors see it."""

    t: float
    cell: float  # metres
    origin: Point  # of the first cell
    columns: int
    heights: bytes  # a byte per cell, in steps of HEIGHT_STEP, row by row from low y

    HEIGHT_STEP: ClassVar[float] = 0.02


@dataclass(frozen=True, slots=True)
class Mark:
    """A place to stand on, given in a projector's picture since the floor's is not known yet."""

    projector: int
    across: float  # -1 at the left, 1 at the right
    up: float  # -1 at the bottom, 1 at the top


@dataclass(frozen=True, slots=True)
class Guide:
    headline: str = ""
    advice: str = ""
    progress: float = 0.0  # 0 to 1
    mark: Mark | None = None
    has_pattern: bool = False  # a metre grid, under the players' circles
