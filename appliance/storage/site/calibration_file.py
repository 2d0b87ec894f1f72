"""A site's calibration on disk, and its past. It unpacks no picture, so it is quick to import."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from appliance.faults.table import FaultError
from appliance.model.errors import UserError
from appliance.site.calibration import FORMAT, CalibratedSite, Calibration, calibrated
from appliance.storage.files.atomic import copy_file, replace_file
from appliance.storage.files.text import read_start
from appliance.storage.site.site_file import load_site
from appliance.system.clock import trusted_date
from appliance.system.paths import INSTALLED_SITE, INSTALLED_STATE

NAME, BACKGROUNDS, HISTORY = "calibration.json", "backgrounds", "calibrations"
KEPT_VERSIONS = 20

_MOST_BYTES = 1 << 20


def calibration_folder(site_file: Path) -> Path:
    """Two site files in one folder must not share a calibration."""
    if site_file.resolve() == INSTALLED_SITE.resolve():
        return INSTALLED_STATE
    if site_file.name == INSTALLED_SITE.name:
        return site_file.parent
    return site_file.with_name(f"{site_file.stem}-calibration")


def load_calibrated(site_file: Path) -> CalibratedSite:
    site, folder = load_site(site_file), calibration_folder(site_file)
    return calibrated(site, read_calibration(folder / NAME), folder)


def read_calibration(path: Path) -> Calibration:
    try:
        return parse_calibration(read_start(path, _MOST_BYTES + 1), str(path))
    except FileNotFoundError:
        return Calibration()


def parse_calibration(data: bytes, source: str) -> Calibration:
    if len(data) > _MOST_BYTES:
        raise FaultError("calibration-damaged", f"{source} is over {_MOST_BYTES >> 20} MB")
    try:
        document = json.loads(data)
        if (number := document["format"]) not in (1, FORMAT):
            raise UserError(
                f"{source} is in format {number!r}, and this tagfloor reads up to {FORMAT}. "
                "Upgrade tagfloor."
            )
        return Calibration.model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    except json.JSONDecodeError as error:
        cause = f"line {error.lineno} is not JSON"
    except (ValueError, LookupError, TypeError, RecursionError):
        cause = "it is not a calibration"
    raise FaultError("calibration-damaged", f"{source}: {cause}")


def background_name(data: bytes) -> str:
    return f"{hashlib.sha256(data).hexdigest()[:16]}.png"


def backgrounds_of(calibration: Calibration) -> set[str]:
    return {one.background for one in calibration.sensors.values() if one.background}


def calibration_bytes(calibration: Calibration) -> bytes:
    return calibration.model_dump_json(indent=2, exclude_none=True).encode() + b"\n"


def save_calibration(folder: Path, calibration: Calibration, change: str) -> None:
    """Saves a calibration, and moves the one before into the history."""
    date = (now := trusted_date()) and now.isoformat(timespec="seconds")
    about = {"format": FORMAT, "change": change, "date": date}
    data = calibration_bytes(calibration.model_copy(update=about))
    parse_calibration(data, "the new calibration")  # one that is not finite stops here
    if (folder / NAME).exists():
        number = max(history(folder), default=0) + 1
        copy_file(folder / NAME, folder / HISTORY / f"{number}.json")
    replace_file(folder / NAME, data)
    _forget_oldest(folder)


def history(folder: Path) -> dict[int, Path]:
    """Earlier calibrations by number, the oldest first."""
    files = (folder / HISTORY).glob("*.json")
    return dict(sorted((int(file.stem), file) for file in files if file.stem.isdecimal()))


def described_history(folder: Path) -> list[dict[str, Any]]:
    """Each calibration's number, date and change. The current one is last, with no number."""
    files: dict[int | None, Path] = dict(history(folder).items())
    files |= {None: folder / NAME} if (folder / NAME).exists() else {}
    return [{"number": number, **description(file)} for number, file in files.items()]


def description(file: Path) -> dict[str, Any]:
    try:
        return read_calibration(file).model_dump(include={"date", "change"})
    except UserError:
        return {"date": None, "change": "unreadable"}


def _forget_oldest(folder: Path) -> None:
    files = list(history(folder).values())
    for file in files[:-KEPT_VERSIONS]:
        file.unlink()
    needed: set[str] = set()
    for file in [*files[-KEPT_VERSIONS:], folder / NAME]:
        with suppress(UserError):
            needed |= backgrounds_of(read_calibration(file))
    for file in (folder / BACKGROUNDS).glob(f"{'[0-9a-f]' * 16}.png"):
        if file.name not in needed:
            file.unlink()
