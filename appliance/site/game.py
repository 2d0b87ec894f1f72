"""How the game is played and steered."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, JsonValue, Strict

from appliance.model.modes import MODES
from appliance.site.section import Flag, Number, Section

MODE_NAMES = ", ".join(f'"{name}"' for name in MODES)
SHORTEST_REST = 10.0  # seconds between two games: for a cheer, and to see what comes next


def _names_a_mode(name: str) -> str:
    if name not in MODES:
        raise ValueError("there is no such mode")
    return name


def _has_each_once(modes: tuple[str, ...]) -> tuple[str, ...]:
    if len(set(modes)) < len(modes):
        raise ValueError("a mode is in it twice")
    return modes


def _is_absolute(path: Path) -> Path:
    if not path.is_absolute():
        raise ValueError("the path does not start with /")
    return path


def _switch() -> Any:
    return Field(default=True, description="true or false")


Mode = Annotated[str, AfterValidator(_names_a_mode)]


class GameSettings(Section):
    radius: Number = Field(default=0.45, ge=0.2, le=1.5, description="metres, as in 0.45")
    mode: Mode = Field(default="classic", description=f"one of {MODE_NAMES}")
    rotation: Annotated[tuple[Mode, ...], AfterValidator(_has_each_once)] = Field(
        default=(), description=f"a list with some of {MODE_NAMES}"
    )
    rotation_minutes: Number = Field(default=4, ge=0.5, le=60, description="minutes, as in 4")
    sessions_only: Flag = Field(default=False, description="true or false")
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
    settings: dict[str, dict[str, JsonValue]] | None = Field(
        default=None, description="a table for each installed game, as in [game.settings.treasure]"
    )

    @property
    def first_mode(self) -> str:
        return self.mode if self.mode in self.rotation or not self.rotation else self.rotation[0]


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
