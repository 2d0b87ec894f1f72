"""Why the dongle cannot be used, and what to do about it."""

from appliance.errors import UserError
from appliance.headings import Cause

ADVICE: dict[Cause, str] = {
    "unplugged": "the gyroscopes' dongle is not plugged in. Plug it in, or check its cable.",
    "several": "more than one 3-Space dongle is plugged in. Unplug the others, or name the port.",
    "not_a_dongle": "the port is not a 3-Space dongle's. Leave it out, and the dongle is found.",
    "in_use": "another program holds the dongle, most likely the engine. Stop it, and try again.",
    "no_permission": "this user may not open the dongle. Join the group that owns its port.",
    "no_answer": "the dongle does not answer. Replug it, and check for firmware 2.x.",
}


class DongleFault(UserError):
    def __init__(self, cause: Cause, port: str | None = None) -> None:
        super().__init__(f"{port}: {ADVICE[cause]}" if port else ADVICE[cause])
        self.cause: Cause = cause
