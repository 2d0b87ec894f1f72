"""Staff's exception to the opening hours. It is a file, so that it outlasts a power cut."""

from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, ValidationError

from appliance.faults.table import FaultError
from appliance.site.section import Section
from appliance.storage.files.atomic import replace_json, sync_folder
from appliance.storage.site.calibration_file import calibration_folder

LONGEST_OVERRIDE = timedelta(days=14)

_CLOCK_CORRECTION = timedelta(days=1)
_MOST_BYTES = 4096


class Override(Section):
    format: Literal[1] = 1
    is_open: bool
    given: AwareDatetime
    until: AwareDatetime

    def holds(self, now: datetime) -> bool:
        """One that was given while the clock ran far ahead would otherwise last for years."""
        early_by = max(self.given - now, self.until - now - LONGEST_OVERRIDE)
        return early_by <= _CLOCK_CORRECTION and now < self.until


def override_path(site_file: Path) -> Path:
    return calibration_folder(site_file) / "override.json"


def read_override(path: Path) -> Override | None:
    try:
        with path.open("rb") as file:
            return Override.model_validate_json(file.read(_MOST_BYTES))
    except FileNotFoundError:
        return None
    except OSError as error:
        raise FaultError("override-damaged", f"{path}: {error.strerror}") from None
    except ValidationError:
        raise FaultError("override-damaged", f"{path} is not an override in format 1") from None


def write_override(path: Path, override: Override | None) -> None:
    if override:
        replace_json(path, override.model_dump(mode="json"))
    elif path.exists():
        path.unlink()
        sync_folder(path.parent)
