"""Clean roots of the Debian release that `$DEBIAN` names, and the packages built for it."""

import os
import platform
import subprocess
from pathlib import Path

PROJECT = Path(__file__).parents[2]
BUILD = PROJECT / "build"

_HERE = platform.freedesktop_os_release()["VERSION_CODENAME"]
_DEBIAN = os.environ.get("DEBIAN", _HERE)
DIST = PROJECT / "dist" / ("" if _DEBIAN == _HERE else _DEBIAN.replace(":", "-"))


def copy_clean_root(destination, *packages):
    system = ("systemd-sysv", "udev", "dbus", "procps")
    command = [PROJECT / "deploy/clean-root", _DEBIAN, destination, *system, *packages]
    subprocess.run(command, check=True)
