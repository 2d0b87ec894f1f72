"""Game logs for a researcher: one table of each kind, with no date, height or serial."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from appliance.events import Event
from appliance.storage.atomic import replace_json, replacing
from appliance.storage.folders import require_empty
from appliance.storage.game_files import TRACK_COLUMNS
from appliance.storage.logged_games import EVENTS, FORMAT, TRACKS, LoggedGame


def export_games(games: Sequence[LoggedGame], folder: Path) -> None:
    require_empty(folder)
    summaries = [_summary(game) for game in games]
    folder.mkdir(mode=0o770, parents=True, exist_ok=True)
    _write_table(folder / "games.csv", list(summaries[0]), summaries)
    for name, columns in ((EVENTS, Event._fields), (TRACKS, TRACK_COLUMNS)):
        if having := [game for game in games if (game.folder / name).exists()]:
            rows = ({"session": game.number, **row} for game in having for row in game.rows(name))
            _write_table(folder / name, ("session", *columns), rows)
    # Last, so that an export without it is known to be unfinished.
    replace_json(folder / "export.json", {"format": FORMAT})


def _summary(game: LoggedGame) -> dict[str, Any]:
    site = game.about.get("site", {})
    width, depth = site.get("field", {}).get("size", (None, None))
    return {
        "session": game.number,
        **{key: game.about.get(key) for key in ("source", "software", "seed")},
        "width": width,
        "depth": depth,
        "radius": site.get("game", {}).get("radius"),
        **game.totals(),
        "steering": " ".join(part for part, is_on in site.get("steering", {}).items() if is_on),
    }


def _write_table(path: Path, columns: Sequence[str], rows: Iterable[dict[str, Any]]) -> None:
    with replacing(path) as file:
        text = io.TextIOWrapper(file, newline="")
        table = csv.DictWriter(text, columns, extrasaction="ignore", lineterminator="\n")
        table.writeheader()
        table.writerows(rows)
        text.detach()
