"""Writing files so that a failure or a power cut loses nothing that was there."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

DRAFT = ".{}.new"


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    if path.exists() and not path.is_file():  # a pipe or a device is written to, never replaced
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(DRAFT.format(path.name))
    try:
        with draft.open("wb") as file:
            if path.exists():  # it keeps its mode, but opens no more to others than a new file
                draft.chmod(path.stat().st_mode & (draft.stat().st_mode | 0o770))
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    sync_folder(path.parent)


def sync_folder(path: Path) -> None:
    """A new file survives a power cut only once its folder's entry does."""
    folder = os.open(path, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def replace_file(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


def copy_file(source: Path, target: Path) -> None:
    with source.open("rb") as original, replacing(target) as copy:
        os.fchmod(copy.fileno(), source.stat().st_mode & 0o666)
        shutil.copyfileobj(original, copy)


def json_bytes(document: object) -> bytes:
    return json.dumps(document, indent=2).encode() + b"\n"


def replace_json(path: Path, document: object) -> None:
    replace_file(path, json_bytes(document))


class AppendedFile:
    """Text stays in memory until the disk has it. A second try writes over the first one's part."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("xb", buffering=0)
        self._safe, self._waiting = 0, bytearray()

    def write(self, text: str) -> None:
        self._waiting += text.encode()

    def sync(self) -> None:
        if self._waiting:
            written, descriptor = 0, self._file.fileno()
            while written < len(self._waiting):
                written += os.pwrite(descriptor, self._waiting[written:], self._safe + written)
            os.fsync(descriptor)
            self._safe, self._waiting = self._safe + written, bytearray()

    def close(self) -> None:
        self._file.close()
