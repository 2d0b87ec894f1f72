"""The appliance's health just now, as every client gets it. Nothing in it is stored or stale."""

import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal, TypedDict

from appliance.faults.table import Fault, FaultCode, Severity, worst_first
from appliance.ipc.packets import PROTOCOL, STATUS, ask

EXIT_STATUS = {"fine": 0, "degraded": 1, "down": 2}

_ANSWER_SECONDS = 2.0


class FaultStatus(TypedDict):
    code: FaultCode
    severity: Severity
    sensor: str | None
    cause: str
    detail: str
    remedy: str
    seconds: float | None


class Timings(TypedDict):
    median_ms: float
    p99_ms: float
    worst_ms: float


class StageStatus(Timings):
    budget_ms: float
    overruns: int
    shed: int


class LinkStatus(TypedDict):
    """`LinkHealth` explains these."""

    node: str
    rate: float
    megabits: float
    delay_ms: float | None
    clock_offset: float | None
    clock_ms: float | None
    stale: int
    refused: int


class SensorStatus(TypedDict):
    """`SensorHealth` explains these."""

    state: str
    since: float
    cause: str | None
    detail: str
    received: int
    used: int
    lost: int
    invalid_share: float | None
    restarts: int
    link: LinkStatus | None


class GyroStatus(TypedDict):
    sensor: int
    serial: str
    heard: bool
    battery: int | None
    rate: float
    loss: float


class DongleStatus(TypedDict):
    state: str
    cause: str | None
    sensors: list[GyroStatus]
    since: float | None


class CircleStatus(TypedDict):
    id: int
    x: float
    y: float
    radius: float
    role: str
    team: str | None
    look: int  # chooses their colour and picture on the floor
    part: Literal["player", "waiting", "helper", "spectator"]
    has_help: bool  # staff have given them extra help


class BreakdownStatus(TypedDict):
    kind: str
    player: int | None  # None for the whole group
    seconds: float


class DisplayStatus(TypedDict):
    t: float
    frames: int
    rate: float
    size: Sequence[int] | None
    faults: list[FaultCode]
    outputs: dict[str, Sequence[int]]
    unlit: Sequence[int]  # projectors, from 0


class DiskStatus(TypedDict):
    logs: str
    free_megabytes: int | None


class OpeningStatus(TypedDict):
    is_open: bool
    cause: str
    until: str | None


class ProjectorStatus(TypedDict):
    name: str
    power: str | None
    lamp_hours: list[int]
    troubles: dict[str, str]


class VenueStatus(TypedDict):
    t: float
    projectors: list[ProjectorStatus]
    tuio: str | None
    augmenta: str | None
    osc: str | None
    metrics: str | None
    faults: list[FaultCode]


class PanelStatus(TypedDict):
    url: str | None
    pages: int


class SettingsStatus(TypedDict):
    """As they hold now: staff's choice, or else the site file's."""

    round_seconds: float
    volume: float
    calm: bool
    language: str


class StepStatus(TypedDict):
    mode: str
    seconds: float
    rest_seconds: float  # after it


class LessonOffer(TypedDict):
    name: str
    seconds: float  # with the rests
    steps: list[StepStatus]


class LessonStatus(TypedDict):
    name: str
    state: Literal["waiting", "playing", "resting"]  # it waits for players, with its clock stopped
    step: int  # from 1; in a rest, the one that has just been played
    steps: int
    mode: str  # of that step
    next_mode: str | None
    step_seconds_left: float  # of the game, or of the rest
    seconds_left: float


class LessonSummary(TypedDict):
    """Of the whole group."""

    name: str
    is_complete: bool  # it was not stopped early
    minutes_played: float
    metres_run: int


class SessionStatus(TypedDict):
    seconds: float
    seconds_left: float


class TurnStatus(TypedDict):
    """Of a class that plays in groups, which are known by their letters."""

    group: str
    next_group: str
    is_beginning: bool  # the group is being called in
    seconds_left: float


class Controls(TypedDict):
    """The answer to a command."""

    mode: str
    pause_cause: str | None
    player_limit: int
    settings: SettingsStatus
    lesson: LessonStatus | None
    last_lesson: LessonSummary | None  # until the next one, or an hour without play
    session: SessionStatus | None
    opening: OpeningStatus | None


class Status(TypedDict, total=False):
    """What `status --json` prints. The manual's formats.md explains the main keys."""

    verdict: str
    faults: list[FaultStatus]
    answered: bool
    playing: bool  # it runs a game loop
    ticks: int
    players: int
    display: DisplayStatus | None
    opening: OpeningStatus | None
    name: str | None  # the site's
    version: str
    # Where the engine has answered.
    protocol: int
    running_seconds: float
    site: str
    source: str
    late: int
    missed: int
    disk: DiskStatus
    hours: Mapping[str, object] | None
    venue: VenueStatus | None
    panel: PanelStatus | None
    # Once it has a site, also while it is closed.
    mode: str
    pause_cause: str | None
    player_limit: int
    settings: SettingsStatus
    lessons: list[LessonOffer]
    lesson: LessonStatus | None
    last_lesson: LessonSummary | None
    session: SessionStatus | None
    # During play.
    frames: int
    tags: int
    work: Timings
    perception: Timings
    arrival_to_track: Timings
    stages: dict[str, StageStatus]
    sensors: dict[str, SensorStatus]
    gyroscopes: DongleStatus | None
    phase: str
    seconds_left: float | None
    turn: TurnStatus | None
    rest: str | None  # why no game is played just now
    hint: str  # the rule of another package's game
    pace: float  # from 0 to 1
    activity: str | None
    breakdowns: list[BreakdownStatus]
    field: Sequence[float]
    mounts: dict[str, Sequence[float]]  # each sensor's x and y
    tracks: int  # people in view
    circles: list[CircleStatus]  # the players
    bystanders: list[CircleStatus]  # everyone else on the field


def read_status(socket: Path, seconds: float | None = None) -> Status:
    try:
        status: Status = ask(socket, STATUS, seconds or _ANSWER_SECONDS)
    except OSError as error:
        return new_status([_silence(socket, error)])
    if status.get("protocol") != PROTOCOL:
        return new_status([Fault("engine-stuck", "it is of another version, so restart it")])
    return status


def new_status(faults: list[Fault]) -> Status:
    """A status with these faults, and with nothing yet from the engine."""
    return Status(
        verdict=verdict_of(faults),
        faults=list(map(explained, worst_first(faults))),
        answered=False,
        playing=False,
        ticks=0,
        players=0,
        display=None,
        opening=None,
    )


def is_closed(status: Status) -> bool:
    return bool(status["opening"] and not status["opening"]["is_open"])


def verdict_of(faults: Iterable[Fault]) -> str:
    severities = {fault.severity for fault in faults}
    return next((one for one in ("down", "degraded") if one in severities), "fine")


def faults_of(status: Status) -> list[Fault]:
    return [
        Fault(one["code"], one["detail"], one["sensor"], is_survived=one["severity"] == "degraded")
        for one in status["faults"]
    ]


def _silence(socket: Path, error: OSError) -> Fault:
    if isinstance(error, PermissionError):
        return Fault("engine-denied", f"no access to {socket}")
    if isinstance(error, TimeoutError | BlockingIOError):
        return Fault("engine-stuck", f"no answer in {_ANSWER_SECONDS:g} s")
    return Fault("engine-down", f"nothing listens on {socket}")


def explained(fault: Fault) -> FaultStatus:
    return {
        "code": fault.code,
        "severity": fault.severity,
        "sensor": fault.sensor,
        "cause": fault.advice.cause,
        "detail": fault.detail,
        "remedy": fault.advice.remedy,
        "seconds": None if fault.since is None else round(time.monotonic() - fault.since, 1),
    }
