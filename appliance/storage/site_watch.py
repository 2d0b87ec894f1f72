"""The site file as a service follows it: a bad one is a fault, and the last good one stands."""

import logging
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from appliance.errors import UserError
from appliance.faults import Fault, FaultError
from appliance.site import Site
from appliance.storage.site_file import load_site
from appliance.supervision import Supervision

_LONGEST_DETAIL = 4000  # so that it fits a packet

logger = logging.getLogger(__name__)


class SiteWatch:
    def __init__(
        self, path: Path, supervision: Supervision, load: Callable[[Path], Site] = load_site
    ) -> None:
        """Outside a service, a bad file raises its error."""
        self.path, self._supervision, self._load = path, supervision, load
        self.site: Site | None = None
        self.faults: list[Fault] = []
        self._read()

    def look(self) -> Site | None:
        """The file is read again on request, and whenever one that was refused changes."""
        if self._supervision.take_reload_request() or (self.faults and self._stamp() != self._seen):
            self._read()
            if not self.faults:
                logger.info("read %s again", self.path)
        return self.site

    def _read(self) -> None:
        self._seen = self._stamp()
        try:
            self.site, self.faults = self._load(self.path), []
        except (UserError, OSError) as error:
            if not self._supervision.is_service:
                raise
            self.faults = [replace(site_fault(self.path, error), is_survived=bool(self.site))]

    def _stamp(self) -> object:
        try:
            stat = self.path.stat()
        except OSError as error:
            return error.errno
        return stat.st_ino, stat.st_size, stat.st_ctime_ns


def site_fault(path: Path, error: UserError | OSError) -> Fault:
    if isinstance(error, FaultError):
        return error.fault
    if isinstance(error, OSError) or path.exists():
        return Fault("site-wrong", str(error)[:_LONGEST_DETAIL])
    return Fault("site-missing", f"nothing at {path}")
