"""Game logs for a researcher: one table of each kind, with no date, height or serial."""

from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any

from appliance.storage.atomic import replace_file, replace_json, replacing
from appliance.storage.folders import require_empty
from appliance.storage.log_lines import columns_of, whole_lines
from appliance.storage.logged_games import EVENTS, FORMAT, TABLES, LoggedGame
from appliance.storage.table import text_cell

GAMES, SEAL = "games.csv", "export.json"

_MOST_GAME_BYTES = 8192 << 20


def export_games(
    games: Sequence[LoggedGame], folder: Path, on_progress: Callable[[float], None] = lambda _: None
) -> None:
    """Progress is in bytes of the games' tables."""
    require_empty(folder)
    for game in games:
        game.check(_MOST_GAME_BYTES)
    summaries, done = _summaries(games), 0
    folder.mkdir(mode=0o770, parents=True, exist_ok=True)
    for name, columns in TABLES.items():
        if having := [game for game in games if game.has_rows(name)]:
            with replacing(folder / name) as file:
                file.write(f"session,{','.join(columns)}\n".encode())
                for game in having:
                    file.writelines(_rows(game, name))
                    on_progress(done := done + game.bytes_of(name))
    # Last, so that an unfinished export is not taken for a whole one.
    replace_file(folder / GAMES, summaries.encode())
    replace_json(folder / SEAL, {"format": FORMAT})


def _rows(game: LoggedGame, name: str) -> Iterator[bytes]:
    lines = whole_lines(game.folder / name)
    columns = columns_of(next(lines))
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
