"""What is plugged into the graphics cards, as the kernel last saw it. Reading disturbs nothing."""

from contextlib import suppress
from pathlib import Path

DRM = Path("/sys/class/drm")


def connectors() -> dict[str, bool]:
    """Whether each has a screen on it. One that cannot tell counts as having one."""
    found = {}
    for folder in sorted(DRM.glob("card*-*")):
        if "Writeback" not in folder.name:  # which leads to memory, not to a cable
            with suppress(OSError):  # pulled while we look
                found[folder.name] = (folder / "status").read_text().strip() != "disconnected"
    return found


def lacks_projector(found: dict[str, bool]) -> bool:
    """A virtual screen has no connectors, and lacks nothing."""
    return bool(found) and not any(found.values())
