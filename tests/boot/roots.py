"""Clean Debian 12 roots, made from this computer's apt sources and kept for the next run."""

import shutil
import subprocess
import zlib
from pathlib import Path

PROJECT = Path(__file__).parents[2]
BUILD = PROJECT / "build"

_SYSTEM = ("systemd-sysv", "udev", "dbus", "procps")


def copy_clean_root(destination, *packages):
    included = ",".join(_SYSTEM + packages)
    root = BUILD / "roots" / f"{zlib.crc32(included.encode()):08x}"
    if not root.exists():
        _bootstrap(root, included)
    subprocess.run(["cp", "--archive", root, destination], check=True)


def _bootstrap(root, included):
    draft = root.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    apt = Path("/etc/apt")
    patterns = ("sources.list", "sources.list.d/*.list", "sources.list.d/*.sources")
    sources = [path for pattern in patterns for path in apt.glob(pattern)]
    options = ["--variant=apt", f"--include={included}", '--aptopt=Acquire::Retries "3"']
    subprocess.run(
        ["unshare", "--mount", "mmdebstrap", *options, "bookworm", draft, *sources],
        check=True,
        stdin=subprocess.DEVNULL,
    )
    draft.rename(root)
