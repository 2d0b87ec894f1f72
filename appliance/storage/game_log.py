"""Logging games as they are played, whatever happens to the disk."""

import errno
import logging
import math
import queue
import shutil
import threading
from contextlib import suppress
from pathlib import Path
from typing import Literal

from appliance.events import Event
from appliance.faults import Fault
from appliance.scene import Scene
from appliance.site import Site
from appliance.storage.atomic import sync_folder
from appliance.storage.game_files import GameFiles
from appliance.storage.retention import RESERVE_BYTES, prune

Source = Literal["simulation", "recording", "kinect"]

_QUEUED_TICKS = 6000
_SYNC_SECONDS = 0.5
_RETRY_SECONDS = 2.0
_PRUNE_SECONDS = 600.0

logger = logging.getLogger(__name__)


class GameLog:
    """A thread does the writing, so that a slow disk never holds up a tick."""

    def __init__(self, folder: Path, site: Site, source: Source) -> None:
        self.folder, self.source = folder, source
        self._writer = _Writer(folder, site, source)
        self._queue: queue.Queue[tuple[Scene, list[Event], int] | None] = queue.Queue(_QUEUED_TICKS)
        self._last_t, self._is_behind = 0.0, False
        self._thread = threading.Thread(target=self._write_all, name="game log", daemon=True)
        self._thread.start()

    @property
    def faults(self) -> list[Fault]:
        if self._is_behind:
            return [Fault("log-failed", "the disk is not keeping up")]
        return self._writer.faults

    def add(self, scene: Scene, events: list[Event], seed: int) -> None:
        self._last_t, self._is_behind = scene.t, self._queue.full()
        if not self._is_behind:
            self._queue.put((scene, events, seed))

    def close(self) -> None:
        ending = Event(self._last_t, "game_ended", "engine_stopped")
        self._queue.put((Scene(self._last_t), [ending], 0))
        self._queue.put(None)
        self._thread.join()

    def _write_all(self) -> None:
        while entry := self._queue.get():
            self._writer.take(*entry)


class _Writer:
    """A game whose log broke off, or was erased, goes on in a new folder."""

    def __init__(self, folder: Path, site: Site, source: Source) -> None:
        self._folder, self._site, self._source = folder, site, source
        self._files: GameFiles | None = None
        self._is_game_on = False
        self._check_at = self._prune_at = -math.inf
        self.faults: list[Fault] = []

    def take(self, scene: Scene, events: list[Event], seed: int) -> None:
        kinds = {event.kind for event in events}
        self._is_game_on = "game_ended" not in kinds and (
            self._is_game_on or "game_started" in kinds
        )
        is_check_due = scene.t >= self._check_at
        if self.faults and not is_check_due:
            return
        try:
            if is_check_due or "game_ended" in kinds:
                self._check(scene.t)
            if self._is_game_on and not self._files:
                self._files = self._begin(scene.t, seed)
                if "game_started" not in kinds:
                    events = _resumption(scene, events)
            if self._files:
                self._files.write(scene, events)
                if not self._is_game_on:
                    self._finish(self._files)
            self.faults = []
        except OSError as error:
            is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
            cause = f"{self._folder}: {error.strerror}"
            self.faults = [Fault("disk-full" if is_full else "log-failed", cause)]
            self._check_at = scene.t + _RETRY_SECONDS
            self._close()

    def _check(self, t: float) -> None:
        """Gets what was written onto the disk, and sees that there is room for more."""
        self._check_at = t + _SYNC_SECONDS
        if self._files and not self._files.folder.exists():
            self._close()
        if self._files:
            self._files.sync()
        if not self._folder.is_dir():
            self._folder.mkdir(parents=True)
            sync_folder(self._folder.parent)
        if t >= self._prune_at and self._source != "simulation":
            self._prune_at, log = t + _PRUNE_SECONDS, self._site.log
            spared = self._files.folder if self._files else None
            prune(self._folder, log.keep_days, log.keep_megabytes, spared)
        if shutil.disk_usage(self._folder).free < RESERVE_BYTES:
            raise OSError(errno.ENOSPC, f"under {RESERVE_BYTES // 10**6} MB free")

    def _begin(self, t: float, seed: int) -> GameFiles:
        site = self._site.model_dump(mode="json", exclude_none=True)
        about = {"source": self._source, "seed": seed, "site": site}
        return GameFiles(self._folder, about, t, self._site.log.tracks)

    def _finish(self, files: GameFiles) -> None:
        totals = " ".join(f"{name}={value}" for name, value in files.finish().items())
        self._close()
        if self._source != "simulation":
            logger.info("%s: %s", files.folder.name, totals)

    def _close(self) -> None:
        if self._files:
            with suppress(OSError):  # it is the failed write again
                self._files.close()
        self._files = None


def _resumption(scene: Scene, events: list[Event]) -> list[Event]:
    """This tick's events, after those that say who is playing already."""
    return [
        Event(scene.t, "game_started", "log_resumed"),
        *(Event(scene.t, "joined", "log_resumed", circle.id) for circle in scene.circles),
        Event(scene.t, "mode", scene.mode),
        *([Event(scene.t, "paused", scene.pause_cause)] if scene.pause_cause else []),
        *(event for event in events if event.kind not in ("joined", "left", "mode", "paused")),
    ]
