"""Clips from whatever a user names: a tracks file, a game log, a folder of those, or an export."""

import io
import logging
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from appliance.model.clips import Clip
from appliance.model.errors import UserError
from appliance.storage.files.csv_table import CsvTable, folded
from appliance.storage.files.text import read_text
from appliance.storage.game_log.export import GAMES, SEAL
from appliance.storage.game_log.reader import (
    ABOUT,
    EVENTS,
    LONGEST_SIDE,
    MOST_EVENT_BYTES,
    SHORTEST_SIDE,
    TRACKS,
    LoggedGame,
    logged_games,
    read_document,
    require_format,
    whole_lines,
)
from appliance.storage.tables.events import parse_events
from appliance.storage.tables.tracks import MOST_TRACK_BYTES, OtherRoles, parse_clips, read_clips

MOST_GAME_BYTES, MOST_BYTES = 512 << 20, 2048 << 20  # for logs and for exports alike
_LONGEST_LINE = 1000
_UNTRACKED = Clip("", (), np.empty(0), np.empty(0, np.intp), np.empty((0, 2)))

logger = logging.getLogger(__name__)


def load_clips(path: Path, with_roles: bool = False, keep_empty: bool = False) -> list[Clip]:
    """With `keep_empty`, a game that was logged without positions is a clip with no rows."""
    if not path.is_dir():
        return read_clips(path, with_roles)
    if (path / GAMES).exists():
        clips = _exported(path, with_roles)
    elif games := [LoggedGame(0, path)] if (path / ABOUT).exists() else logged_games(path):
        _check_logs(games, path)
        clips = [_logged(game, with_roles) for game in games]
    else:
        raise UserError(f"{path} holds no game log and no export. Name a tracks file instead.")
    clips = [clip for clip in clips if len(clip.t) or (keep_empty and clip.events)]
    if not clips:
        raise UserError(
            f"{path} holds no positions. To log them, set [log] tracks = true in the site file."
        )
    return clips


def load_with_any_roles(path: Path) -> list[Clip]:
    """With roles, unless they are another sport's."""
    try:
        return load_clips(path, with_roles=True)
    except OtherRoles as error:
        logger.warning("%s The role column is left out.", error)
        return load_clips(path)


def _check_logs(games: Sequence[LoggedGame], folder: Path) -> None:
    for game in games:
        game.check(MOST_GAME_BYTES)
    if sum(game.bytes_of(name) for game in games for name in (EVENTS, TRACKS)) > MOST_BYTES:
        raise UserError(
            f"The logs in {folder} are over {MOST_BYTES >> 20} MB, the limit for one run. "
            "Name one game, or pick some with `tagfloor logs export`."
        )


def _logged(game: LoggedGame, with_roles: bool) -> Clip:
    tracks, events, clip = game.folder / TRACKS, game.folder / EVENTS, _UNTRACKED
    if game.has_rows(TRACKS):
        clip = parse_clips(tracks, _whole_text(tracks), with_roles)[0]
    if game.has_rows(EVENTS):
        clip = replace(clip, events=parse_events(events, _whole_text(events)).get("", ()))
    name, setting = game.folder.resolve().name, game.setting
    return replace(clip, name=name, field=setting.field, source=setting.source)


def _whole_text(path: Path) -> str:
    text = io.StringIO()
    text.writelines(whole_lines(path))
    return text.getvalue()


def _exported(folder: Path, with_roles: bool) -> list[Clip]:
    if not (seal := read_document(folder / SEAL)):
        logger.warning("%s has no sound %s, so the export may be unfinished", folder, SEAL)
    require_format(seal, folder)
    games, events = _exported_games(folder / GAMES), {}
    for text, skipped in _pieces(folder / EVENTS, MOST_EVENT_BYTES):
        events.update(parse_events(folder / EVENTS, text, skipped))
    if "" in events:
        raise UserError(f"{folder / EVENTS} has a row without a session. Export the games again.")
    clips = {
        folded(clip.name): clip
        for text, skipped in _pieces(folder / TRACKS, MOST_TRACK_BYTES)
        for clip in parse_clips(folder / TRACKS, text, with_roles, skipped)
    }

    def note(name: str, **facts: Any) -> None:
        clip = clips.get(folded(name), replace(_UNTRACKED, name=name))
        clips[folded(name)] = replace(clip, **facts)

    for name, field, source in games:
        note(name, field=field, source=source or None)
    for name, own in events.items():
        note(name, events=own)
    return list(clips.values())


def _exported_games(path: Path) -> list[tuple[str, tuple[float, float] | None, str]]:
    """Each one's session, field and source."""
    columns = "session", "source", "width", "depth"
    table = CsvTable(path, read_text(path, 16 << 20), columns, {*columns[2:]}, {*columns[:2]})
    sizes = np.column_stack([table.numbers["width"], table.numbers["depth"]])
    is_field = ((sizes >= SHORTEST_SIDE) & (sizes <= LONGEST_SIDE)).all(axis=1)
    if len(wrong := np.flatnonzero(~is_field & ~np.isnan(sizes).all(axis=1))):
        raise UserError(f"{table.where(wrong[0])} has no field's width and depth. Give metres.")
    fields = (tuple(size.tolist()) if size[0] > 0 else None for size in sizes)
    return list(zip(table.texts("session"), fields, table.texts("source"), strict=True))


def _pieces(path: Path, most_at_once: int) -> Iterator[tuple[str, int]]:
    """Texts of the header and whole games, each with the number of lines left out between the two.

    A small file is one piece, since it may have been edited in any way. A missing one is none.
    """
    if not path.exists():
        return
    if (size := path.stat().st_size) > MOST_BYTES:
        raise UserError(
            f"{path} is over {MOST_BYTES >> 20} MB, the limit for one run. Export fewer games."
        )
    if size <= most_at_once:
        yield read_text(path, most_at_once), 0
        return
    with path.open("rb") as file:
        lines = iter(partial(file.readline, _LONGEST_LINE), b"")
        header, skipped, seen = next(lines).removeprefix(BOM_UTF8), 0, set()
        for session, rows in groupby(lines, lambda line: line.partition(b",")[0].strip()):
            if session in seen or header.partition(b",")[0].strip(b'"') != b"session":
                raise UserError(
                    f"{path} is over {most_at_once >> 20} MB, so its first column must be session, "
                    "in order, with a comma after it. Sort it, or export it again."
                )
            text = _game_text(path, header, rows)
            if text.partition("\n")[2].strip():
                seen.add(session)
                yield text, skipped
            skipped += text.count("\n") - 1


def _game_text(path: Path, header: bytes, rows: Iterable[bytes]) -> str:
    data = bytearray(header)
    for row in rows:
        data += row
        if len(data) > MOST_GAME_BYTES:
            raise UserError(
                f"a game in {path} is over {MOST_GAME_BYTES >> 20} MB, the limit. Leave it out."
            )
    return data.decode(errors="replace")
