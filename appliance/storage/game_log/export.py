"""Game logs for a researcher: one table of each kind, with no date, height or serial."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from operator import ge, itemgetter
from pathlib import Path
from typing import Any

from appliance.model.errors import UserError
from appliance.storage.files.atomic import json_bytes, replacing
from appliance.storage.files.csv_table import text_cell
from appliance.storage.files.folders import locked, require_empty
from appliance.storage.game_log.reader import (
    ABOUT,
    EVENTS,
    FORMAT,
    TABLES,
    TOTALS,
    LoggedGame,
    columns_and_rows,
)

GAMES, SEAL = "games.csv", "export.json"

_MOST_GAME_BYTES = 8192 << 20


def export_games(
    games: Sequence[LoggedGame], folder: Path, on_progress: Callable[[float], None] = lambda _: None
) -> Sequence[LoggedGame]:
    """Returns the games that were not erased meanwhile. Progress is in bytes of their tables."""
    sizes = {game: _sizes(game) for game in games}
    for game in games:
        game.check(_MOST_GAME_BYTES)
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder, f"another export is writing to {folder}. Choose a new folder."):
        require_empty(folder)
        for draft in folder.iterdir():
            draft.unlink()
        while games:
            with suppress(_Erased), ExitStack() as drafts:
                _write(games, folder, drafts, on_progress)
                kept = [game for game in games if all(map(ge, _sizes(game), sizes[game]))]
                if kept == list(games):
                    return games
                games = kept
                raise _Erased
    raise UserError("the games were erased during the export, so nothing was exported.")


class _Erased(Exception):
    """Throws the drafts away, since they hold part of a game that is gone."""


def _sizes(game: LoggedGame) -> list[int]:
    """The sizes of a game's files, which shrink only when it is erased."""
    return [game.folder.exists(), *map(game.bytes_of, (ABOUT, TOTALS, *TABLES))]


def _write(
    games: Sequence[LoggedGame],
    folder: Path,
    drafts: ExitStack,
    on_progress: Callable[[float], None],
) -> None:
    """The files appear as the stack closes: the seal last, to mark the export as whole."""
    drafts.enter_context(replacing(folder / SEAL)).write(json_bytes({"format": FORMAT}))
    drafts.enter_context(replacing(folder / GAMES)).write(_summaries(games).encode())
    done = 0
    for name, columns in TABLES.items():
        if having := [game for game in games if game.has_rows(name)]:
            file = drafts.enter_context(replacing(folder / name))
            file.write(f"session,{','.join(columns)}\n".encode())
            for game in having:
                file.writelines(_rows(game, name))
                on_progress(done := done + game.bytes_of(name))
            file.flush()
            os.fsync(file.fileno())  # now, so that all four appear within a moment


def _rows(game: LoggedGame, name: str) -> Iterator[bytes]:
    columns, lines = columns_and_rows(game.folder / name)
    # Any other column is left out, and one that the log lacks gets the blank after its last.
    shared = itemgetter(*(columns.index(one) if one in columns else -1 for one in TABLES[name]))
    for line in lines:
        if line != "\n":
            cells = shared(line.replace("\n", ",").split(","))
            cells = map(text_cell, cells) if name == EVENTS else cells  # causes may be users' words
            yield f"{game.number},{','.join(cells)}\n".encode()


def _summaries(games: Sequence[LoggedGame]) -> str:
    summaries = [_summary(game) for game in games]
    rows = summaries[0], *map(dict.values, summaries)
    lines = (",".join(text_cell("" if one is None else str(one)) for one in row) for row in rows)
    return "\n".join(lines) + "\n"


def _summary(game: LoggedGame) -> dict[str, Any]:
    setting = game.setting
    width, depth = setting.field or (None, None)
    return {
        "session": game.number,
        **setting.model_dump(include={"source", "software", "seed"}),
        "width": width,
        "depth": depth,
        "radius": setting.radius,
        **game.totals(),
        "steering": " ".join(part for part, is_on in setting.steering.items() if is_on),
    }
