"""Reading game logs, in whatever state a power cut left them."""

import json
import logging
import re
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasPath, BaseModel, Field, ValidationError

from appliance.model.errors import UserError
from appliance.model.events import Event
from appliance.storage.files.text import read_start

FORMAT = 1
ABOUT, EVENTS, TRACKS, TOTALS = "game.json", "events.csv", "tracks.csv", "totals.json"
TABLES = {
    EVENTS: Event._fields,
    TRACKS: ("t", "id", "x", "y", "vx", "vy", "measured", "role", "radius"),
}
SHORTEST_SIDE, LONGEST_SIDE = 0.1, 10_000  # metres
MOST_EVENT_BYTES, _MOST_DOCUMENT_BYTES, _LONGEST_LINE = 64 << 20, 4 << 20, 1000
_ERASED = "erased-"

# The first release's logs lack some later columns.
_REQUIRED = {EVENTS: set(TABLES[EVENTS][:5]), TRACKS: set(TABLES[TRACKS][:4])}

_Word = Annotated[str, Field(pattern=r"^\w[\w.+-]*$")]
_Side = Annotated[float, Field(ge=SHORTEST_SIDE, le=LONGEST_SIDE)]
_Count = Annotated[int, Field(ge=0)]

logger = logging.getLogger(__name__)


def whole_lines(path: Path) -> Iterator[str]:
    """The header, and then the rows. A damaged row is blank, so that each keeps its line number."""
    with suppress(FileNotFoundError), path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = iter(partial(file.readline, _LONGEST_LINE), "")
        header = next(lines, "")
        yield header
        row = re.compile(r"[0-9]{1,9}(?:\.[0-9]+)?" + r",[\w.-]*" * header.count(",") + r"\n")
        damaged = 0
        for line in lines:
            if row.fullmatch(line):
                yield line
            elif line.endswith("\n"):  # a torn last line is to be expected
                yield "\n"
                damaged += bool(line.strip(",\n"))
        if damaged:
            logger.warning("%s: left out %d damaged line%s", path, damaged, "s" * (damaged > 1))


def columns_and_rows(path: Path) -> tuple[list[str], Iterator[str]]:
    lines = whole_lines(path)
    return next(lines, "").rstrip("\n").split(","), lines


class Setting(BaseModel):
    """What a game was played with. A power cut may have left none of it."""

    source: _Word | None = None
    software: _Word | None = None
    seed: _Count | None = None
    field: tuple[_Side, _Side] | None = Field(
        default=None, validation_alias=AliasPath("site", "field", "size")
    )
    radius: _Side | None = Field(default=None, validation_alias=AliasPath("site", "game", "radius"))
    steering: dict[_Word, bool] = Field(default={}, validation_alias=AliasPath("site", "steering"))


class Totals(BaseModel):
    seconds: float = Field(ge=0, le=1e9)
    players: _Count
    most_players: _Count
    tags: _Count
    sparks: _Count
    corrections: _Count
    ended: _Word | None


def read_document(path: Path) -> dict[str, Any]:
    """A file's JSON object, which is empty if the file is missing or damaged."""
    try:
        document = json.loads(read_start(path, _MOST_DOCUMENT_BYTES))
    except (FileNotFoundError, ValueError, RecursionError):
        return {}
    return document if isinstance(document, dict) else {}


@dataclass(frozen=True)
class LoggedGame:
    number: int
    folder: Path

    @cached_property
    def about(self) -> dict[str, Any]:
        return read_document(self.folder / ABOUT)

    @cached_property
    def setting(self) -> Setting:
        with suppress(ValidationError):
            if about := self.about:
                return Setting.model_validate(about)
        if self.bytes_of(ABOUT):
            logger.warning("%s is damaged, so field and source are unknown", self.folder / ABOUT)
        return Setting()

    @property
    def source(self) -> object:
        return self.about.get("source")

    @property
    def started(self) -> datetime | None:
        try:
            return datetime.fromisoformat(self.about["started"]).astimezone()
        except (KeyError, TypeError, ValueError, OverflowError):
            return None

    @cached_property
    def size(self) -> int:
        """The bytes that it takes on disk, where a small file takes a whole block."""
        size = 0
        with suppress(FileNotFoundError):  # erased, or a draft renamed, while we look
            for path in (self.folder, *self.folder.iterdir()):
                size += path.stat().st_blocks * 512
        return size

    def bytes_of(self, name: str) -> int:
        with suppress(FileNotFoundError):
            return (self.folder / name).stat().st_size
        return 0

    def check(self, most_track_bytes: int) -> None:
        """Refuses what cannot be read whole."""
        require_format(self.about, self.folder)
        self._check_table(EVENTS, MOST_EVENT_BYTES)
        self._check_table(TRACKS, most_track_bytes)

    def totals(self) -> dict[str, Any]:
        """The stored totals, or a count of its events if the game never wrote them."""
        with suppress(ValidationError):
            return Totals.model_validate(read_document(self.folder / TOTALS)).model_dump()
        self._check_table(EVENTS, MOST_EVENT_BYTES)
        return self.count()

    def overview(self) -> dict[str, Any]:
        return {
            "game": self.number,
            "started": self.started and self.started.isoformat(),
            "source": self.setting.source,
            "tracks": (self.folder / TRACKS).exists(),
            "bytes": self.size,
            **self.totals(),
        }

    def count(self) -> dict[str, Any]:
        kinds: Counter[str] = Counter()
        players: set[str] = set()
        seconds, present, most, ending = 0.0, 0, 0, None
        for event in self.rows(EVENTS):
            kind, seconds = event["kind"], float(event["t"])
            kinds[kind] += 1
            if kind == "joined":
                players.add(event["player"])
            present += (kind == "joined") - (kind == "left")
            most = max(most, present)
            ending = event["cause"] if kind == "game_ended" else None
        return {
            "seconds": seconds,
            "players": len(players),
            "most_players": most,
            "tags": kinds["tag"],
            "sparks": kinds["spark_caught"],
            "corrections": kinds["identities_swapped"],
            "ended": ending,
        }

    def rows(self, name: str) -> Iterator[dict[str, str]]:
        """A table's undamaged rows."""
        columns, lines = columns_and_rows(self.folder / name)
        if _REQUIRED[name] <= set(columns):
            cells = (line[:-1].split(",") for line in lines if line != "\n")
            yield from (dict(zip(columns, row, strict=True)) for row in cells)

    def has_rows(self, name: str) -> bool:
        return any(self.rows(name))

    def erase(self) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self.folder)

    def _check_table(self, name: str, most_bytes: int) -> None:
        path = self.folder / name
        if self.bytes_of(name) > most_bytes:
            raise UserError(
                f"{path} is over {most_bytes >> 20} MB, the limit. Move that game out of the way."
            )
        columns, lines = columns_and_rows(path)
        # With nothing after it, a header may have been torn.
        if not _REQUIRED[name] <= set(columns) and any(lines):
            raise UserError(
                f"{path} does not start with {','.join(TABLES[name])}, as tagfloor wrote it. "
                "Copy it again, or move that game out of the way."
            )


def require_format(document: dict[str, Any], folder: Path) -> None:
    if document.get("format", FORMAT) != FORMAT:
        raise UserError(f"{folder} is of another format than {FORMAT}. Upgrade tagfloor.")


def logged_games(folder: Path) -> list[LoggedGame]:
    """The games, oldest first by number, since a box without a network cannot trust its date."""
    games = [
        LoggedGame(int(match[1]), path)
        for path in folder.iterdir()
        if (match := re.fullmatch(r"game-([0-9]{6,})", path.name)) and path.is_dir()
    ]
    return sorted(games, key=lambda game: game.number)


def erase_games(games: Sequence[LoggedGame]) -> None:
    """Erases games of one folder. An empty file keeps their numbers from being used again."""
    for game in games:
        game.erase()
    if games:
        last = max(games, key=lambda game: game.number)
        logs = last.folder.parent
        if last.number > _last_number(logs):
            with suppress(OSError):  # erasing must work on a full disk too
                earlier = list(logs.glob(f"{_ERASED}*"))
                (logs / f"{_ERASED}{last.number:06d}").touch()
                for path in earlier:
                    path.unlink()


def next_game(folder: Path) -> LoggedGame:
    number = 1 + _last_number(folder)
    return LoggedGame(number, folder / f"game-{number:06d}")


def _last_number(folder: Path) -> int:
    numbered = re.compile(rf"(?:game-|{_ERASED})([0-9]{{6,}})")
    found = (numbered.fullmatch(one.name) for one in folder.iterdir())
    return max((int(match[1]) for match in found if match), default=0)
