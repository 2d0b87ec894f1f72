"""The settings that staff may choose while the site file stays as it is."""

import reprlib
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from appliance.model.errors import UserError
from appliance.model.scene import Choices
from appliance.site.schema import Site

SETTINGS = {"round_seconds": "game", "volume": "display", "calm": "display", "language": "display"}


def site_setting(site: Site, name: str) -> Any:
    return getattr(getattr(site, SETTINGS[name]), name)


def with_choice(choices: Choices, name: str, value: object) -> Choices:
    """The value is checked by the site file's own rules. None withdraws the choice."""
    table: Any = Site.model_fields[SETTINGS[name]].annotation
    try:
        checked: Any = None if value is None else getattr(table(**{name: value}), name)
    except ValidationError as error:
        cause = error.errors()[0]["msg"].removeprefix("Input ")
        raise UserError(f"{name} is {reprlib.repr(value)}, and {cause}.") from None
    return replace(choices, **{name: checked})
