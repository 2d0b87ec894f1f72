"""Reading game logs, in whatever state a power cut left them."""

import json
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

FORMAT = 1
ABOUT, EVENTS, TRACKS, TOTALS = "game.json", "events.csv", "tracks.csv", "totals.json"

_WHOLE_ROW = re.compile(r"[0-9]+\.[0-9]+,[\w.,-]+\n")


@dataclass(frozen=True)
class LoggedGame:
    number: int
    folder: Path

    @cached_property
    def about(self) -> dict[str, Any]:
        return self._document(ABOUT)

    @property
    def started(self) -> datetime | None:
        try:
            return datetime.fromisoformat(self.about["started"]).astimezone()
        except (KeyError, TypeError, ValueError):
            return None

    @property
    def size(self) -> int:
        """In bytes of disk, where a small file takes a whole block."""
        size = 0
        with suppress(FileNotFoundError):  # erased, or a draft renamed, while we look
            for path in (self.folder, *self.folder.iterdir()):
                size += path.stat().st_blocks * 512
        return size

    def totals(self) -> dict[str, Any]:
        """Counted from its events, if the game did not get to write them."""
        stored = self._document(TOTALS)
        return stored if stored.pop("format", None) == FORMAT else self.count()

    def overview(self) -> dict[str, Any]:
        return {
            "game": self.number,
            "started": self.started and self.started.isoformat(),
            "source": self.about.get("source"),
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
        """Up to the first line that is torn, or that the disk filled with something else."""
        with suppress(FileNotFoundError), (self.folder / name).open(errors="replace") as file:
            columns = file.readline().rstrip("\n").split(",")
            for line in file:
                cells = line[:-1].split(",")
                if not _WHOLE_ROW.fullmatch(line) or len(cells) != len(columns):
                    return
                yield dict(zip(columns, cells, strict=True))

    def erase(self) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self.folder)

    def _document(self, name: str) -> dict[str, Any]:
        try:
            document = json.loads((self.folder / name).read_bytes())
        except (FileNotFoundError, ValueError):
            return {}
        return document if isinstance(document, dict) else {}


def logged_games(folder: Path) -> list[LoggedGame]:
    """The oldest first. Games are counted, since a box without a network cannot trust its date."""
    games = [
        LoggedGame(int(match[1]), path)
        for path in folder.iterdir()
        if (match := re.fullmatch(r"game-([0-9]{6,})", path.name)) and path.is_dir()
    ]
    return sorted(games, key=lambda game: game.number)


def next_game(folder: Path) -> LoggedGame:
    number = 1 + max((game.number for game in logged_games(folder)), default=0)
    return LoggedGame(number, folder / f"game-{number:06d}")
