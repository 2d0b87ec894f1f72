"""The site's name. It imports little, so that `status` can name a box whose engine is dead."""

import re
import tomllib
import unicodedata
from contextlib import suppress
from pathlib import Path

_READ_CHARACTERS = 1 << 16
_NAME_OR_TABLE = re.compile(r"""^[ \t]*(?:["']?name["']?[ \t]*=.*|\[)""", re.MULTILINE)


def checked_name(text: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(text.split()))
    if not 0 < len(name) <= 80 or any(unicodedata.category(one) == "Cc" for one in name):
        raise ValueError("not 1 to 80 characters of plain text")
    return name


def name_in(text: str) -> str | None:
    """The name in a site file, however wrong its other lines are."""
    with suppress(ValueError, RecursionError):
        if match := _NAME_OR_TABLE.search(text):
            name = tomllib.loads(match[0].rstrip())["name"]
            return checked_name(name) if isinstance(name, str) else None
    return None


def site_name(path: Path) -> str | None:
    with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as file:
        return name_in(file.read(_READ_CHARACTERS))
    return None
