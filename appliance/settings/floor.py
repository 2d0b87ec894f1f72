"""How the floor looks and sounds."""

from pydantic import Field

from appliance.settings.section import Number, Section


class DisplaySettings(Section):
    delay: Number = Field(
        default=0.1,
        ge=0,
        le=0.3,
        description="seconds lost in the sensor and the projector, as in 0.1",
    )
