"""How the game is played and steered."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, Strict

from appliance.model.modes import MODES
from appliance.site.section import Flag, Number, Section


def _names_a_mode(name: str) -> str:
    if name not in MODES:
        raise ValueError("there is no such mode")
    return name


def _is_absolute(path: Path) -> Path:
    if not path.is_absolute():
        raise ValueError("the path does not start with /")
    return path


def _switch() -> Any:
    return Field(default=True, description="true or false")


class GameSettings(Section):
    radius: Number = Field(default=0.45, ge=0.2, le=1.5, description="metres, as in 0.45")
    mode: Annotated[str, AfterValidator(_names_a_mode)] = Field(
        default="classic", description="one of " + ", ".join(f'"{name}"' for name in MODES)
    )
    countdown: Number = Field(default=3, ge=1, le=10, description="seconds, as in 3")
    round_seconds: Number = Field(default=90, ge=10, le=3600, description="seconds, as in 90")
    break_seconds: Number = Field(default=15, ge=1, le=600, description="seconds, as in 15")
    edge: Number = Field(default=0.3, ge=0, le=2, description="metres, as in 0.3")
    player_limit: Annotated[int, Strict(), Field(ge=2)] | None = Field(
        default=None, description="a whole number of players, as in 12, or leave it out"
    )
    pause_for_lying: Flag = _switch()
    helpers: Flag = _switch()
    activity_model: Annotated[Path, AfterValidator(_is_absolute)] | None = Field(
        default=None,
        description='a file from `tagfloor activity train`, as in "/etc/tagfloor/activity.npz"',
    )
    role_model: Annotated[Path, AfterValidator(_is_absolute)] | None = Field(
        default=None,
        description='a file from `tagfloor fit-roles`, as in "/etc/tagfloor/roles.npz"',
    )


class SteeringSettings(Section):
    circles: Flag = _switch()
    handover: Flag = _switch()
    rests: Flag = _switch()
    arrows: Flag = _switch()
    power_ups: Flag = _switch()
    pace: Flag = _switch()
    stories: Flag = _switch()
    notice: Flag = _switch()


UNSTEERED = SteeringSettings(**dict.fromkeys(SteeringSettings.model_fields, False))
