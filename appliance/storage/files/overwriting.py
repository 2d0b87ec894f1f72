"""An output replaces an earlier one of its kind, and no other file."""

from collections.abc import Iterable
from pathlib import Path

from appliance.model.errors import UserError
from appliance.storage.files.text import read_start

# What each kind of output has at its very start. In a zip file that is its first part's name.
_SIGNATURES: dict[str, bytes | tuple[bytes, ...]] = {
    "tracks from `track`": b"t,id,x,y,vx,vy,measured\n",
    "imported tracks": (b"t,id,x,y", b"session,t,id,x,y"),
    "guessed roles": b"session,t,id,p_tagger,guess\n",
    "labels from `activity label`": b"session,t,activity\n",
    "a page": b'<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
    b'<meta name="viewport" content="width=device-width, initial-scale=1">\n'
    b'<meta http-equiv="Content-Security-Policy" content="default-src \'none\'',
    "an activity model": b"format.npy",
    "a role model": b"kind.npy",
    "a report's figures": (b'{\n  "overview": ', b"table,row,column,value\n"),
    "a node's ticket": b'{\n  "node": ',
    "a backup": b"site.toml",
    "a support archive": b"doctor.json",
}
_ZIP_HEADER_BYTES = 30


def require_replaceable(path: Path, kind: str) -> None:
    if path.is_file():
        head = read_start(path, 300)
        start = _ZIP_HEADER_BYTES if head.startswith(b"PK") else 0
        if head and not head.startswith(_SIGNATURES[kind], start):
            raise UserError(
                f"{path} holds something other than {kind}, and is left as it is. "
                "Choose another name, or delete it first."
            )


def require_no_column_lost(path: Path, columns: Iterable[str]) -> None:
    """A tracks file of the user's own begins just as one of ours does."""
    if path.is_file():
        header = read_start(path, 1000).decode(errors="replace").partition("\n")[0]
        if lost := set(header.strip().split(",")) - {"", "units", *columns}:
            raise UserError(
                f"{path} has a column {min(lost)!r} that would be lost, and is left as it is. "
                "Choose another name, or delete it first."
            )
