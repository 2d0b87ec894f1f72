"""An output may replace an earlier one of its kind, but no other file that tagfloor reads."""

from contextlib import suppress
from pathlib import Path
from typing import Literal
from zipfile import BadZipFile, ZipFile

from appliance.model.errors import UserError
from appliance.model.events import Event
from appliance.storage.files.csv_table import MOST_TITLE_LINES, header_in
from appliance.storage.site.calibration_file import NAME as CALIBRATION
from appliance.storage.tables.labels import SPAN_COLUMNS
from appliance.storage.tables.tracks import COLUMNS

Kind = Literal["tracks from `track`", "an activity model", "a backup"]

_HEAD_BYTES = 1 << 16
_PARTS = {CALIBRATION: "a backup", "kind.npy": "an activity model"}
_HEADERS = {
    "tracks": COLUMNS[:4],
    "labels": SPAN_COLUMNS,
    "a game's events": Event._fields[:3],
}


def require_replaceable(path: Path, own: Kind | None = None) -> None:
    if path.is_file() and (held := _held_in(path)) not in (None, own):
        raise UserError(f"{path} holds {held}, and is left as it is. Choose another name.")


def _held_in(path: Path) -> str | None:
    if path.suffix.lower() == ".toml":
        return "settings"
    with suppress(BadZipFile), ZipFile(path) as archive:
        names = {Path(name).name for name in archive.namelist()}
        return next((kind for part, kind in _PARTS.items() if part in names), None)
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        head = file.read(_HEAD_BYTES)
    if head.startswith(",".join(COLUMNS) + "\n"):
        return "tracks from `track`"
    for line in head.split("\n")[:MOST_TITLE_LINES]:
        for kind, columns in _HEADERS.items():
            if header_in(line, columns):
                return kind
    return None
