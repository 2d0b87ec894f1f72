"""How the floor looks and sounds."""

from typing import Literal

from pydantic import Field

from appliance.model.scene import Choices
from appliance.site.section import Flag, Number, Section

Language = Literal["en", "nl", "de", "fr", "es"]


class DisplaySettings(Section):
    delay: Number = Field(
        default=0.1,
        ge=0,
        le=0.3,
        description="seconds lost in the sensor and the projector, as in 0.1",
    )
    turn: Literal[0, 90, 180, 270] = Field(
        default=0, description="degrees by which signs are turned: 0, 90, 180 or 270"
    )
    gamma: Number = Field(
        default=2.2, ge=1, le=3, description="the projectors' own, for blending them, as in 2.2"
    )
    language: Language = Field(default="en", description='one of "en", "nl", "de", "fr", "es"')
    calm: Flag = Field(default=False, description="true or false")
    sound: Flag = Field(default=True, description="true or false")
    volume: Number = Field(default=0.7, ge=0, le=1, description="from 0 to 1, as in 0.7")
    sound_device: str | None = Field(
        default=None,
        pattern=r"^[ -~]{1,200}$",
        description='an ALSA device, as in "plughw:0,3", or leave it out to use them all',
    )

    def as_chosen(self, choices: Choices) -> "DisplaySettings":
        chosen = {"volume": choices.volume, "calm": choices.calm, "language": choices.language}
        return self.model_copy(update={key: one for key, one in chosen.items() if one is not None})
