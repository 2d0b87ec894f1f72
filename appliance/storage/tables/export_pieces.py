"""An export's tables, which hold many games and so may be too large to parse at once."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from pathlib import Path

from appliance.model.errors import UserError
from appliance.storage.files.text import read_text

MOST_GAME_BYTES, MOST_BYTES = 512 << 20, 2048 << 20  # the same as for the logs that it came from

_LONGEST_LINE = 1000


def pieces(path: Path, most_at_once: int) -> Iterator[tuple[str, int]]:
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
