"""Writing one game's folder: what it was played with, its events, its totals and maybe tracks."""

import csv
import re
from contextlib import ExitStack, closing
from importlib.metadata import version
from pathlib import Path
from typing import Any

from appliance.model.events import Event
from appliance.model.scene import Scene
from appliance.storage.files.appended import AppendedFile
from appliance.storage.files.atomic import replace_json, sync_folder
from appliance.storage.game_log.reader import (
    ABOUT,
    EVENTS,
    FORMAT,
    TABLES,
    TOTALS,
    TRACKS,
    next_game,
)
from appliance.storage.tables.tracks import track_row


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
        """Into memory, so it cannot fail."""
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
