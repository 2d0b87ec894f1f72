"""Why the dongle cannot be used."""

from appliance.faults.table import FaultError, device_code
from appliance.model.headings import Cause


class DongleFault(FaultError):
    def __init__(self, cause: Cause, port: str | None = None) -> None:
        super().__init__(device_code("gyro", cause), port or "")
        self.cause: Cause = cause
