"""A folder for each game: what it was played with, its events and, where allowed, its tracks."""

import csv
import json
import logging
import os
import queue
import threading
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Literal, TextIO

from appliance.events import Event
from appliance.scene import Scene
from appliance.site import Site
from appliance.storage.atomic import replace_file
from appliance.storage.tracks_file import COLUMNS, track_row

FORMAT = 1

Source = Literal["simulation", "recording", "kinect"]

_QUEUED_TICKS = 6000
_SYNC_SECONDS = 0.5

logger = logging.getLogger(__name__)


class GameLog:
    """A thread does the writing, so that a slow disk never holds up a tick."""

    def __init__(self, folder: Path, site: Site, source: Source) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._site, self._source = folder, site, source
        self._queue: queue.Queue[tuple[Scene, list[Event], int] | None] = queue.Queue(_QUEUED_TICKS)
        self._game: _GameFiles | None = None
        self._last_t = 0.0
        self.dropped_ticks = 0
        self._writer = threading.Thread(target=self._write_all, name="game log", daemon=True)
        self._writer.start()

    def add(self, scene: Scene, events: list[Event], seed: int) -> None:
        self._last_t = scene.t
        try:
            self._queue.put_nowait((scene, events, seed))
        except queue.Full:
            if not self.dropped_ticks:
                logger.error("the disk is not keeping up; the game log is losing rows")
            self.dropped_ticks += 1

    def close(self) -> None:
        ending = Event(self._last_t, "game_ended", "engine_stopped")
        self._queue.put((Scene(self._last_t), [ending], 0))
        self._queue.put(None)
        self._writer.join()

    def _write_all(self) -> None:
        while entry := self._queue.get():
            try:
                self._write(*entry)
            except OSError as error:
                logger.error("this game is no longer logged: %s", error)
                self._end_game()

    def _write(self, scene: Scene, events: list[Event], seed: int) -> None:
        kinds = {event.kind for event in events}
        if "game_started" in kinds:
            self._end_game()
            self._game = _GameFiles(self._new_game_folder(seed), scene.t, self._site.log.tracks)
        if self._game:
            self._game.write(scene, events, is_last="game_ended" in kinds)
        if "game_ended" in kinds:
            self._end_game()

    def _end_game(self) -> None:
        if self._game:
            with suppress(OSError):  # a failed write has been reported
                self._game.close()
        self._game = None

    def _new_game_folder(self, seed: int) -> Path:
        # Games are counted, since a box without a network cannot trust its date.
        numbers = [path.name.removeprefix("game-") for path in self._folder.glob("game-*")]
        number = 1 + max((int(number) for number in numbers if number.isdecimal()), default=0)
        folder = self._folder / f"game-{number:06d}"
        folder.mkdir()
        about = {
            "format": FORMAT,
            "software": version("tagfloor"),
            "source": self._source,
            "started": datetime.now(UTC).isoformat(timespec="seconds"),
            "seed": seed,
            "site": self._site.model_dump(mode="json", exclude_none=True),
        }
        replace_file(folder / "game.json", json.dumps(about, indent=2).encode() + b"\n")
        return folder


class _GameFiles:
    def __init__(self, folder: Path, start: float, with_tracks: bool) -> None:
        self._folder, self._start, self._synced_at = folder, start, start
        self._open = ExitStack()
        self.close = self._open.close
        self._events = self._create("events.csv", Event._fields)
        self._tracks = self._create("tracks.csv", (*COLUMNS, "role")) if with_tracks else None

    def write(self, scene: Scene, events: list[Event], is_last: bool) -> None:
        t = round(scene.t - self._start, 3)
        for event in events:
            since = None if event.since is None else round(event.since - self._start, 3)
            csv.writer(self._events, lineterminator="\n").writerow(event._replace(t=t, since=since))
        if self._tracks:
            self._tracks.writelines(f"{track_row(t, one)},{one.role}\n" for one in scene.circles)
        if is_last or scene.t - self._synced_at >= _SYNC_SECONDS:
            self._synced_at = scene.t
            for file in filter(None, (self._events, self._tracks)):
                file.flush()
                os.fsync(file.fileno())

    def _create(self, name: str, columns: tuple[str, ...]) -> TextIO:
        file = self._open.enter_context((self._folder / name).open("x"))
        print(*columns, sep=",", file=file)
        return file
