"""One archive for support. It holds what is named here, and so no picture, track or game log."""

import json
import platform
import re
import subprocess
import zipfile
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from appliance.ipc.status import Status
from appliance.site.schema import Site
from appliance.storage.files.atomic import replacing
from appliance.storage.site.site_file import site_text

_JOURNAL = ["journalctl", "--unit=tagfloor*", "--lines=5000", "--no-hostname", "--no-pager"]
_JOURNAL_SECONDS = 30
# The site file has no secret, unless somebody put one in a comment or under a key of their own.
_UNKNOWN_VALUE = re.compile(r" = (?:(?! = ).)*?: unknown key")


def write_bundle(path: Path, report: dict[str, Any], status: Status, site: Site | None) -> None:
    packages = sorted(f"{one.name} {one.version}" for one in distributions())
    of_children = dict.fromkeys(("circles", "bystanders", "breakdowns"))
    texts = {
        "doctor.json": json.dumps({"format": 1, "name": site and site.name, **report}, indent=2),
        "status.json": json.dumps({**status, **of_children}, indent=2),
        "site.toml": site_text(site) if site else "# There is no good site file.",
        "versions.txt": "\n".join([platform.platform(), platform.python_version(), *packages]),
        "journal.txt": _journal(),
    }
    with replacing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in texts.items():
            archive.writestr(name, _UNKNOWN_VALUE.sub(" = ...: unknown key", text) + "\n")


def _journal() -> str:
    try:
        done = subprocess.run(_JOURNAL, capture_output=True, timeout=_JOURNAL_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"The journal could not be read: {error}"
    return (done.stderr + done.stdout).decode(errors="replace")
