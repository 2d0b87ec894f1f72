"""The acceptance check of a playground, and the files that an installer leaves behind."""

import time
from pathlib import Path
from typing import Any

from appliance.commissioning.acceptance import acceptance
from appliance.commissioning.survey_picture import survey_png
from appliance.commissioning.text import acceptance_text
from appliance.ipc.status import faults_of, read_status
from appliance.storage.files.atomic import replace_file
from appliance.storage.site.backup import write_backup
from appliance.storage.site.calibration_file import load_calibrated

_SETTLING_SECONDS = 15.0


def check_acceptance(site_file: Path, socket: Path, is_patient: bool = False) -> dict[str, Any]:
    """With `is_patient`, the services get time to take up a new calibration."""
    deadline = time.monotonic() + _SETTLING_SECONDS * is_patient
    while (faults := _faults(socket)) and time.monotonic() < deadline:
        time.sleep(0.5)
    return acceptance(load_calibrated(site_file), faults)


def _faults(socket: Path) -> list[str]:
    return [str(fault) for fault in faults_of(read_status(socket)) if fault.severity != "note"]


def write_handover(site_file: Path, report: dict[str, Any], folder: Path) -> None:
    replace_file(folder / "acceptance.txt", f"{acceptance_text(report)}\n".encode())
    replace_file(folder / "coverage.png", survey_png(load_calibrated(site_file)))
    write_backup(site_file, folder / "backup.zip")
