"""Clips from whatever a user names: a tracks file, a game log, a folder of those, or an export."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, cast

import numpy as np

from appliance.clips import Clip
from appliance.errors import UserError
from appliance.events import Event, Kind
from appliance.storage.logged_games import ABOUT, EVENTS, TRACKS, LoggedGame, logged_games
from appliance.storage.text import read_text
from appliance.storage.tracks_file import parse_clips, read_clips

_EXPORTED_GAMES = "games.csv"
_MOST_BYTES = 64 << 20


def load_clips(path: Path, with_roles: bool = False, keep_empty: bool = False) -> list[Clip]:
    """With `keep_empty`, a game that was logged without positions is a clip with no rows."""
    if not path.is_dir():
        return read_clips(path, with_roles)
    if (path / _EXPORTED_GAMES).exists():
        clips = _exported(path, with_roles)
    elif (path / ABOUT).exists():
        clips = [_logged(LoggedGame(0, path), with_roles)]
    elif games := logged_games(path):
        clips = [_logged(game, with_roles) for game in games]
    else:
        raise UserError(f"{path} holds no game log and no export. Name a tracks file instead.")
    clips = [clip for clip in clips if len(clip.t) or (keep_empty and clip.events)]
    if not clips:
        raise UserError(
            f"{path} holds no positions. To log them, set [log] tracks = true in the site file."
        )
    return clips


def _logged(game: LoggedGame, with_roles: bool) -> Clip:
    clip, rows = _empty(), game.rows(TRACKS)
    if first := next(rows, None):
        text = "\n".join(map(",".join, chain([first, first.values()], map(dict.values, rows))))
        clip = parse_clips(game.folder / TRACKS, text, with_roles)[0]
    size = game.about.get("site", {}).get("field", {}).get("size")
    return replace(
        clip,
        name=game.folder.resolve().name,
        field=size and tuple(size),
        source=game.about.get("source"),
        events=_events(game.folder / EVENTS, game.rows(EVENTS)),
    )


def _exported(folder: Path, with_roles: bool) -> list[Clip]:
    tracked = read_clips(folder / TRACKS, with_roles) if (folder / TRACKS).exists() else []
    clips = {clip.name: clip for clip in tracked}
    events = defaultdict(list)
    try:
        for row in _exported_rows(folder / EVENTS):
            events[row["session"]].append(row)
        for game in _exported_rows(folder / _EXPORTED_GAMES):
            name = game["session"]
            clips[name] = replace(
                clips.get(name) or _empty(),
                name=name,
                field=(float(game["width"]), float(game["depth"])) if game["width"] else None,
                source=game["source"] or None,
                events=_events(folder / EVENTS, events[name]),
            )
    except (KeyError, TypeError, ValueError, csv.Error):
        raise UserError(
            f"{_EXPORTED_GAMES} or {EVENTS} in {folder} has been changed. "
            f"Export the games again, or name its {TRACKS}."
        ) from None
    return list(clips.values())


def _exported_rows(path: Path) -> Iterator[dict[str, str]]:
    return csv.DictReader(read_text(path, _MOST_BYTES).splitlines() if path.exists() else [])


def _events(path: Path, rows: Iterable[dict[str, Any]]) -> tuple[Event, ...]:
    try:
        return tuple(
            Event(
                float(row["t"]),
                cast(Kind, row["kind"]),
                row["cause"],
                int(row["player"]) if row["player"] else None,
                int(row["other"]) if row["other"] else None,
                float(row["since"]) if row.get("since") else None,
            )
            for row in rows
        )
    except (KeyError, TypeError, ValueError) as error:
        raise UserError(f"{path} is not as tagfloor wrote it ({error}). Name {TRACKS}.") from None


def _empty() -> Clip:
    return Clip("", (), np.empty(0), np.empty(0, np.intp), np.empty((0, 2)))
