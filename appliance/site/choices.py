"""The settings that staff may choose while the site file stays as it is."""

import reprlib
from typing import Any

from pydantic import ValidationError

from appliance.model.errors import UserError
from appliance.site.schema import Site

SETTINGS = {"round_seconds": "game", "volume": "display", "calm": "display", "language": "display"}


def site_setting(site: Site, name: str) -> Any:
    return getattr(getattr(site, SETTINGS[name]), name)


def checked_setting(name: str, value: object) -> Any:
    """By the site file's own rules."""
    table: Any = Site.model_fields[SETTINGS[name]].annotation
    try:
        return getattr(table(**{name: value}), name)
    except ValidationError as error:
        cause = error.errors()[0]["msg"].removeprefix("Input ")
        raise UserError(f"{name} is {reprlib.repr(value)}, and {cause}.") from None
