"""Each day's use of the playground. It is about nobody, so it outlasts the games that it counts."""

import logging
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field, NonNegativeInt, ValidationError

from appliance.model.scene import Scene
from appliance.storage.files.atomic import replace_file
from appliance.storage.files.folders import locked
from appliance.storage.files.text import read_start
from appliance.storage.game_log.reader import (
    EVENTS,
    MOST_EVENT_BYTES,
    TOTALS,
    LoggedGame,
    erase_games,
    logged_games,
)
from appliance.system.clock import trusted_date

NAME = "usage.json"
PERIODS = {"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m"}

_MOST_BYTES = 16 << 20  # centuries
_STORE_SECONDS, _LONGEST_STEP = 300.0, 60.0
_TURNS = re.compile(r"\n(\d{1,9}(?:\.\d+)?),(joined|left|paused|resumed|mode),([\w.-]*),")

logger = logging.getLogger(__name__)

_Seconds = Annotated[float, Field(ge=0, le=1e12)]
_Day = date | Literal["unknown"]  # while the box's date is implausible


class Use(BaseModel):
    open_seconds: _Seconds = 0.0
    played_seconds: _Seconds = 0.0
    games: NonNegativeInt = 0
    modes: dict[Annotated[str, Field(pattern=r"^[\w.-]*$")], NonNegativeInt] = {}
    most_players: NonNegativeInt = 0

    def __add__(self, other: "Use") -> "Use":
        return Use(
            open_seconds=round(self.open_seconds + other.open_seconds, 2),
            played_seconds=round(self.played_seconds + other.played_seconds, 2),
            games=self.games + other.games,
            modes=dict((Counter(self.modes) + Counter(other.modes)).most_common()),
            most_players=max(self.most_players, other.most_players),
        )

    def figures(self) -> dict[str, object]:
        return {
            "hours_open": round(self.open_seconds / 3600, 4) if self.open_seconds else None,
            "hours_played": round(self.played_seconds / 3600, 4),
            **self.model_dump(include={"games", "modes", "most_players"}),
        }


class Usage(BaseModel):
    format: Literal[1]
    days: dict[_Day, Use] = {}
    practice_days: dict[_Day, Use] = {}  # of recordings and demos
    counted: set[int] = set()  # the games in those totals that are still in the folder

    def add(self, day: _Day, source: object, use: Use) -> None:
        days = self.practice_days if source in ("recording", "simulation") else self.days
        days[day] = days[day] + use if day in days else use

    def count(self, games: Iterable[LoggedGame]) -> None:
        for game in games:
            if game.number not in self.counted:
                self.add(_day_of(game), game.source, _use_of(game))
                self.counted.add(game.number)


def day_at(moment: datetime | None, zone: ZoneInfo | None) -> _Day:
    return moment.astimezone(zone).date() if moment else "unknown"


class OpenTime:
    """Counts the time that it is open, and stores it every five minutes and at closing."""

    def __init__(self, folder: Path, source: str) -> None:
        self._folder, self._source = folder, source
        self._taken = self._total = 0.0
        self._t, self._is_open = math.inf, False

    def tick(self, scene: Scene) -> None:
        """Called in the tick, while another thread may be in `store`."""
        self._is_open = scene.phase not in ("closing", "closed")
        if self._is_open and 0 < scene.t - self._t < _LONGEST_STEP:
            self._total += scene.t - self._t
        self._t = scene.t

    def store(self, zone: ZoneInfo | None, is_last: bool = False) -> None:
        seconds = self._total - self._taken
        if seconds >= _STORE_SECONDS or (seconds and (is_last or not self._is_open)):
            self._taken += seconds  # lost if the write fails, or every tick would try again
            with locked(self._folder):
                record_usage(self._folder, self._source, day_at(trusted_date(), zone), seconds)


def read_usage(folder: Path) -> Usage:
    """The stored totals, with the games that they lack."""
    try:
        usage = _stored(folder)
    except ValidationError:
        logger.warning("%s is damaged, so only the games that are left count", folder / NAME)
        usage = Usage(format=1)
    usage.count(logged_games(folder) if folder.exists() else [])
    return usage


def by_period(days: Mapping[_Day, Use], period: str) -> dict[str, Use]:
    """The oldest first."""
    totals: defaultdict[str, Use] = defaultdict(Use)
    for day, use in days.items():
        totals[day.strftime(PERIODS[period]) if isinstance(day, date) else day] += use
    return dict(sorted(totals.items()))


def record_usage(folder: Path, source: str, day: _Day, open_seconds: float) -> None:
    """Adds that time, and the games that have ended. The caller locks the folder."""
    usage, games = _stored_or_new(folder), logged_games(folder)
    usage.add(day, source, Use(open_seconds=round(open_seconds, 2)))
    usage.counted &= {game.number for game in games}
    usage.count(one for one in games if one.number not in usage.counted and one.bytes_of(TOTALS))
    _write(folder, usage)


def count_and_erase(games: Sequence[LoggedGame]) -> None:
    """Erases games of one folder, which the caller locks. It works on a full disk too."""
    if not games:
        return
    folder, usage = games[0].folder.parent, None
    with suppress(OSError):
        usage = _stored_or_new(folder)
        usage.count(games)
        _write(folder, usage)
        usage = None
    erase_games(games)
    if usage:  # there may be room now
        with suppress(OSError):
            _write(folder, usage)


def _stored(folder: Path) -> Usage:
    try:
        return Usage.model_validate_json(read_start(folder / NAME, _MOST_BYTES))
    except FileNotFoundError:
        return Usage(format=1)


def _stored_or_new(folder: Path) -> Usage:
    try:
        return _stored(folder)
    except ValidationError:
        kept = (folder / NAME).replace(folder / f"{NAME}.unreadable")
        logger.warning("the totals of use start afresh. The unreadable ones are now %s", kept)
        return Usage(format=1)


def _write(folder: Path, usage: Usage) -> None:
    replace_file(folder / NAME, usage.model_dump_json().encode())


def _day_of(game: LoggedGame) -> _Day:
    """In the zone of the site's hours, where it had one."""
    with suppress(LookupError, TypeError, ValueError, OverflowError, OSError):
        return day_at(game.started, ZoneInfo(game.about["site"]["hours"]["timezone"]))
    return day_at(game.started, None)


def _use_of(game: LoggedGame) -> Use:
    """It is played while someone is on the field and nothing pauses it."""
    text = ""
    with suppress(FileNotFoundError):
        text = read_start(game.folder / EVENTS, MOST_EVENT_BYTES).decode(errors="replace")
    played: defaultdict[str, float] = defaultdict(float)
    mode, is_paused, present, most, before = "classic", False, 0, 0, 0.0  # 0.1.0 logs no mode
    # After a power cut, the last whole row ends it.
    last = re.findall(r"\n(\d{1,9}(?:\.\d+)?),.*(?=\n)", text[-1000:])[-1:]
    for time, kind, cause in _TURNS.findall(text) + [(one, "", "") for one in last]:
        if (t := float(time)) > before:
            if present > 0 and not is_paused:
                played[mode] += t - before
            before = t
        present += (kind == "joined") - (kind == "left")
        most = max(most, present)
        if kind in ("paused", "resumed"):
            is_paused = kind == "paused"
        elif kind == "mode":
            mode = cause
    modes = dict.fromkeys(played or [mode], 1)
    seconds = round(sum(played.values()), 2)
    return Use(played_seconds=seconds, games=1, modes=modes, most_players=most)
