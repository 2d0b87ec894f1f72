"""Logging games as they are played, whatever happens to the disk."""

import csv
import errno
import logging
import math
import queue
import re
import shutil
import threading
import time
from collections import deque
from contextlib import ExitStack, closing, suppress
from datetime import timedelta
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal, NamedTuple

from appliance.faults.table import Fault
from appliance.model.events import Event
from appliance.model.scene import Scene
from appliance.site.schema import LogSettings, Site, stored_source
from appliance.storage.files.atomic import AppendedFile, replace_json, sync_folder
from appliance.storage.game_log.reader import (
    ABOUT,
    EVENTS,
    FORMAT,
    TABLES,
    TOTALS,
    TRACKS,
    next_game,
)
from appliance.storage.game_log.retention import RESERVE_BYTES, Retention
from appliance.storage.game_log.usage import OpenTime
from appliance.storage.tables.tracks import track_row
from appliance.system.clock import trusted_date

Source = Literal["simulation", "recording", "camera"]

_HELD_TICKS = 6000  # five minutes of tracks, or hours of events alone
_SYNC_SECONDS = 0.5
_RETRY_SECONDS = 2.0
_STALL_SECONDS = 30.0
_RESTATED = ("joined", "left", "mode", "paused", "role_changed")

logger = logging.getLogger(__name__)


class GameFiles:
    def __init__(self, logs: Path, about: dict[str, Any], start: float, with_tracks: bool) -> None:
        self.game, self._start = next_game(logs), start
        self.folder = self.game.folder
        self.folder.mkdir()
        heading = {"format": FORMAT, "software": version("tagfloor")}
        with ExitStack() as self._open:
            # A disk that keeps failing must not collect empty games.
            undo = self._open.enter_context(ExitStack())
            undo.callback(self.game.erase)
            self._events = self._create(EVENTS)
            self._tracks = self._create(TRACKS) if with_tracks else None
            replace_json(self.folder / ABOUT, heading | about)  # syncs the entries of all three
            sync_folder(logs)
            undo.pop_all()
            self.close = self._open.pop_all().close

    def write(self, scene: Scene, events: list[Event]) -> None:
        """Adds a tick's rows in memory, so it cannot fail."""
        t = round(scene.t - self._start, 3)
        for event in events:
            since = None if event.since is None else round(event.since - self._start, 3)
            # A site's model names its own activities.
            cause = re.sub(r"^-|[^\w.-]+", "_", event.cause)
            row = event._replace(t=t, cause=cause, since=since)
            csv.writer(self._events, lineterminator="\n").writerow(row)
        if self._tracks:
            for one in scene.circles:
                role = "tagger" if one.role == "tagger" else "runner"  # events say who is frozen
                self._tracks.write(f"{track_row(t, one)},{role},{one.radius:.3f}\n")

    def sync(self) -> None:
        for file in filter(None, (self._events, self._tracks)):
            file.sync()

    def finish(self) -> dict[str, Any]:
        """Returns the totals."""
        self.sync()
        totals = self.game.count()
        replace_json(self.folder / TOTALS, {"format": FORMAT, **totals})
        return totals

    def _create(self, name: str) -> AppendedFile:
        file = self._open.enter_context(closing(AppendedFile(self.folder / name)))
        file.write(",".join(TABLES[name]) + "\n")
        return file


class _Tick(NamedTuple):
    """A tick that has rows to write. Ticks are numbered, so that a gap shows."""

    number: int
    scene: Scene
    events: list[Event]
    seed: int
    site: Site
    is_last: bool  # of its game


class GameLog:
    """Logs games from a thread of its own, so that a slow disk never holds up a tick."""

    def __init__(self, folder: Path, site: Site | None, source: Source) -> None:
        self.folder, self.source = folder, source
        self.site = site  # None until the service has one. It may be replaced between games
        self._writer, self._open_time = _Writer(folder, source), OpenTime(folder, source)
        # A time without a tick asks only for the upkeep that is due. None ends the thread.
        self._queue: queue.Queue[tuple[float, _Tick | None] | None] = queue.Queue(_HELD_TICKS)
        self._last_t, self._count, self._is_game_on = 0.0, 0, False
        self._busy_since = math.inf  # in the disk's own seconds: a game's may be virtual
        self._thread = threading.Thread(target=self._write_all, name="game log", daemon=True)
        self._thread.start()

    @property
    def faults(self) -> list[Fault]:
        if time.monotonic() - self._busy_since > _STALL_SECONDS:
            return [Fault("log-failed", "the disk is not keeping up")]
        retention = self._writer.retention
        return self._writer.faults + (retention.faults if retention else [])

    def add(self, scene: Scene, events: list[Event], seed: int) -> None:
        assert self.site
        self._open_time.tick(scene)
        kinds, self._last_t = {event.kind for event in events}, scene.t
        self._is_game_on |= "game_started" in kinds
        if self._is_game_on and (events or self.site.log.tracks):
            self._is_game_on, self._count = "game_ended" not in kinds, self._count + 1
            tick = _Tick(self._count, scene, events, seed, self.site, not self._is_game_on)
            with suppress(queue.Full):
                self._queue.put_nowait((scene.t, tick))
        elif self._queue.empty():
            self._queue.put((scene.t, None))

    def stop_game(self) -> list[Event]:
        """Ends the game that is on, if any, and returns that event. Its rows go on waiting."""
        events = [Event(self._last_t, "game_ended", "engine_stopped")] * self._is_game_on
        if events:
            self.add(Scene(self._last_t), events, 0)
        return events

    def close(self) -> None:
        self.stop_game()
        self._queue.put(None)
        self._thread.join()

    def _write_all(self) -> None:
        while entry := self._queue.get():
            t, tick = entry
            if tick:
                self._writer.waiting.append(tick)
            # A backlog shares one sync, or a slow disk would fall ever further behind.
            if self.site and (self._queue.empty() or len(self._writer.waiting) == _HELD_TICKS):
                self._busy_since = time.monotonic()
                self._writer.work(t, self.site.log)
                self._store_open_time(self.site)
                self._busy_since = math.inf
        if self.site:
            self._writer.close(self._last_t, self.site.log)
            self._store_open_time(self.site, is_last=True)

    def _store_open_time(self, site: Site, is_last: bool = False) -> None:
        """It waits while the disk fails, which the writer reports. A demo has no hours."""
        if self.source != "simulation" and not self._writer.faults:
            with suppress(OSError):
                self._open_time.store(site.hours.zone if site.hours else None, is_last)


class _Writer:
    """Rows wait while the disk fails. After a gap or an erasure, a game goes on in a new folder."""

    def __init__(self, folder: Path, source: Source) -> None:
        self._folder, self._source = folder, source
        is_practice = source == "recording"
        self.retention = None if source == "simulation" else Retention(folder, is_practice)
        self._files: GameFiles | None = None
        self.waiting: deque[_Tick] = deque(maxlen=_HELD_TICKS)
        self._written, self._is_game_over = 0, False
        self._check_at = -math.inf
        self.faults: list[Fault] = []

    def work(self, t: float, settings: LogSettings) -> None:
        if not self.faults or t >= self._check_at:
            self._try(t, settings)

    def close(self, t: float, settings: LogSettings) -> None:
        self._try(t, settings)
        if self.waiting:
            logger.warning("%d ticks' rows could not be logged", len(self.waiting))
        self._close()

    def _try(self, t: float, settings: LogSettings) -> None:
        try:
            self._close_at_gap()  # first, in case it is the file itself that keeps failing
            is_due = self.faults or t >= self._check_at or any(one.is_last for one in self.waiting)
            if is_due:
                self._check(t, settings)
            self._finish_if_over()
            while self.waiting:
                self._close_at_gap()
                self._write(self.waiting[0], t)
                self._written = self.waiting.popleft().number
                self._finish_if_over()
            if is_due and self._files:
                self._files.sync()
            self.faults = []
        except OSError as error:
            is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
            cause = f"{self._folder}: {error.strerror}"
            self.faults = [Fault("disk-full" if is_full else "log-failed", cause)]
            self._check_at = t + _RETRY_SECONDS

    def _write(self, tick: _Tick, now: float) -> None:
        scene, events = tick.scene, tick.events
        if not (self._files or tick.is_last):
            self._files = self._begin(tick, now)
            if all(event.kind != "game_started" for event in events):
                events = _resumption(scene, events)
        if self._files:
            self._files.write(scene, events)
            self._is_game_over = tick.is_last

    def _check(self, t: float, settings: LogSettings) -> None:
        """Sees that the disk can take more."""
        self._check_at = t + _SYNC_SECONDS
        if self._files and not self._files.folder.exists():
            self._close()
        if not self._folder.is_dir():
            self._folder.mkdir(parents=True)
            sync_folder(self._folder.parent)
        if self.retention:
            self.retention.poll(settings, self._files.folder if self._files else None)
        if self._files and self.faults:  # after pruning, which may make the room that it needs
            self._files.sync()
        if shutil.disk_usage(self._folder).free < RESERVE_BYTES:
            raise OSError(errno.ENOSPC, f"under {RESERVE_BYTES // 10**6} MB free")

    def _begin(self, tick: _Tick, now: float) -> GameFiles:
        date, t = trusted_date(), tick.scene.t
        started = date and (date - timedelta(seconds=now - t)).isoformat(timespec="seconds")
        site = tick.site.model_dump(mode="json", exclude_none=True)
        source = stored_source(self._source, tick.site)
        about = {"started": started, "source": source, "seed": tick.seed, "site": site}
        files = GameFiles(self._folder, about, t, tick.site.log.tracks)
        if self.retention:
            self.retention.begin(files.game.number)
        return files

    def _finish_if_over(self) -> None:
        if self._files and self._is_game_over:
            totals = " ".join(f"{name}={value}" for name, value in self._files.finish().items())
            if self._source != "simulation":
                logger.info("%s: %s", self._files.folder.name, totals)
            self._close()

    def _close_at_gap(self) -> None:
        if self.waiting and self.waiting[0].number != self._written + 1:
            self._close()

    def _close(self) -> None:
        if self._files:
            with suppress(OSError):  # it is the failed write again
                self._files.sync()
            with suppress(OSError):
                self._files.close()
        self._files = None


def _resumption(scene: Scene, events: list[Event]) -> list[Event]:
    """This tick's events, after those that say who is playing already."""
    return [
        Event(scene.t, "game_started", "log_resumed"),
        *(Event(scene.t, "joined", "log_resumed", circle.id) for circle in scene.circles),
        Event(scene.t, "mode", scene.mode),
        *(
            Event(scene.t, "role_changed", circle.role, circle.id)
            for circle in scene.circles
            if circle.role != "runner"
        ),
        *([Event(scene.t, "paused", scene.pause_cause)] if scene.pause_cause else []),
        *(event for event in events if event.kind not in _RESTATED),
    ]
