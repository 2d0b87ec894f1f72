"""The site file as a service follows it: a bad one is a fault, and the last good one stands."""

import logging
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from appliance.faults.table import Fault, FaultError
from appliance.model.errors import UserError
from appliance.site.calibration import CalibratedSite
from appliance.storage.files.folders import file_stamp
from appliance.storage.site.calibration_file import NAME, calibration_folder, load_calibrated
from appliance.system.systemd import SystemdService

_LONGEST_DETAIL = 4000  # so that it fits a packet

logger = logging.getLogger(__name__)


class SiteWatcher:
    def __init__(
        self,
        path: Path,
        systemd: SystemdService,
        load: Callable[[Path], CalibratedSite] = load_calibrated,
    ) -> None:
        """Outside a service, a bad first file raises its error."""
        self.path, self._systemd, self._load = path, systemd, load
        self._calibration = calibration_folder(path) / NAME
        self.site: CalibratedSite | None = None
        self.faults: list[Fault] = []
        self._read()

    def poll(self) -> CalibratedSite | None:
        """Reads the site again on request, on a new calibration, or if a refused file changes."""
        if (
            self._systemd.take_reload_request()
            or file_stamp(self._calibration) != self._seen_calibration
            or (self.faults and file_stamp(self.path) != self._seen)
        ):
            self._read()
            if not self.faults:
                logger.info("read %s again", self.path)
        return self.site

    def _read(self) -> None:
        self._seen, self._seen_calibration = file_stamp(self.path), file_stamp(self._calibration)
        try:
            self.site, self.faults = self._load(self.path), []
        except (UserError, OSError) as error:
            if not (self._systemd.is_service or self.site):
                raise
            self.faults = [replace(site_fault(self.path, error), is_survived=bool(self.site))]


def site_fault(path: Path, error: UserError | OSError) -> Fault:
    if isinstance(error, FaultError):
        return error.fault
    if isinstance(error, OSError) or path.exists():
        return Fault("site-wrong", str(error)[:_LONGEST_DETAIL])
    return Fault("site-missing", f"nothing at {path}")
