"""How the game is played and steered."""

from pydantic import Field

from appliance.settings.section import Number, Section


class GameSettings(Section):
    radius: Number = Field(default=0.45, ge=0.2, le=1.5, description="metres, as in 0.45")


class SteeringSettings(Section):
    pass
