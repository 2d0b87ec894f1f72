"""An export's tracks, which may be many times the size of a tracks file."""

from codecs import BOM_UTF8
from collections.abc import Iterable
from functools import partial
from itertools import groupby
from pathlib import Path

from appliance.clips import Clip
from appliance.errors import UserError
from appliance.storage import tracks_file
from appliance.storage.tracks_file import parse_clips, read_clips

MOST_GAME_BYTES, MOST_BYTES = 512 << 20, 2048 << 20  # the same as for the logs that it came from

_LONGEST_LINE = 1000


def read_export_tracks(path: Path, with_roles: bool) -> list[Clip]:
    """A small file may have been edited in any way. A large one is read a game at a time."""
    if (size := path.stat().st_size) <= tracks_file.MOST_BYTES:
        return read_clips(path, with_roles)
    if size > MOST_BYTES:
        raise UserError(
            f"{path} is over {MOST_BYTES >> 20} MB, the limit for one run. Export fewer games."
        )
    clips: dict[bytes, list[Clip]] = {}
    with path.open("rb") as file:
        lines = iter(partial(file.readline, _LONGEST_LINE), b"")
        header, skipped = next(lines).removeprefix(BOM_UTF8), 0
        for session, rows in groupby(lines, lambda line: line.partition(b",")[0].strip()):
            if session in clips or not header.lstrip(b'"').startswith(b"session"):
                raise UserError(
                    f"{path} is over {tracks_file.MOST_BYTES >> 20} MB, so its first column must "
                    "be session, in order, with a comma after it. Sort it, or export it again."
                )
            text = _game_text(path, header, rows)
            if text.partition("\n")[2].strip():
                clips[session] = parse_clips(path, text, with_roles, skipped)
            skipped += text.count("\n") - 1
    return [clip for some in clips.values() for clip in some]


def _game_text(path: Path, header: bytes, rows: Iterable[bytes]) -> str:
    data = bytearray(header)
    for row in rows:
        data += row
        if len(data) > MOST_GAME_BYTES:
            raise UserError(
                f"a game in {path} is over {MOST_GAME_BYTES >> 20} MB, the limit. Leave it out."
            )
    return data.decode(errors="replace")
