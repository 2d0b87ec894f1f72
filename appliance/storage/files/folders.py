"""Folders that are about to be written to."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from appliance.model.errors import UserError
from appliance.storage.files.atomic import DRAFT


def require_empty(folder: Path) -> None:
    """Refuses a folder that holds anything but the drafts of a killed command."""
    if folder.exists() and set(folder.iterdir()) - set(folder.glob(DRAFT.format("*"))):
        raise UserError(f"{folder} is not empty, and is left as it is. Choose a new folder.")


def nearest_existing(path: Path) -> Path:
    return next(one for one in (path, *path.absolute().parents) if os.access(one, os.F_OK))


def file_stamp(path: Path) -> object:
    """A value that changes whenever the file does."""
    try:
        stat = path.stat()
    except OSError as error:
        return error.errno
    return stat.st_ino, stat.st_size, stat.st_ctime_ns


@contextmanager
def locked(folder: Path, refusal: str | None = None) -> Iterator[None]:
    """Locks a folder. A second process waits, or gets `refusal` as its error if one is given."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | (fcntl.LOCK_NB if refusal else 0))
        except BlockingIOError:
            raise UserError(refusal) from None
        yield
    finally:
        os.close(descriptor)
