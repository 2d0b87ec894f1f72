"""Folders that are about to be written to."""

import os
from pathlib import Path

from appliance.errors import UserError


def require_empty(folder: Path) -> None:
    """It need not exist yet."""
    if folder.exists() and any(folder.iterdir()):
        raise UserError(f"{folder} is not empty, and is left as it is. Choose a new folder.")


def nearest_existing(path: Path) -> Path:
    return next(one for one in (path, *path.absolute().parents) if os.access(one, os.F_OK))
