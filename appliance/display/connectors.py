"""What is plugged into the graphics cards, as the kernel last saw it. Reading disturbs nothing."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

DRM = Path("/sys/class/drm")


class Connector(NamedTuple):
    name: str
    is_connected: bool  # or unable to tell
    is_lit: bool


def connectors() -> list[Connector]:
    found = []
    for folder in sorted(DRM.glob("card*-*")):
        if "Writeback" in folder.name:  # leads to memory, not to a socket
            continue
        with suppress(OSError):  # pulled while we look
            status, enabled = (
                (folder / name).read_text().strip() for name in ("status", "enabled")
            )
            name = folder.name.partition("-")[2]
            found.append(Connector(name, status != "disconnected", enabled == "enabled"))
    return found


def lacks_projector(found: list[Connector]) -> bool:
    """A virtual screen has no connectors, and lacks nothing."""
    return bool(found) and not any(one.is_connected for one in found)
