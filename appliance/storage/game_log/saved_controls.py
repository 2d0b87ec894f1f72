"""What staff chose, kept so that a restart does not undo it."""

import time
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, FiniteFloat, ValidationError, field_validator

from appliance.model.lessons import Lesson, Session
from appliance.storage.files.atomic import replace_json

NAME = "staff.json"

_MOST_GROUPS = 256
_BOOT = Path("/proc/sys/kernel/random/boot_id")


class SavedSetting(NamedTuple):
    value: bool | float | str
    site_value: bool | float | str  # the site file's then. Changing that overrides staff's


class SavedControls(BaseModel, frozen=True, allow_inf_nan=False):
    format: Literal[1] = 1
    paused: bool = False
    someone_down: bool = False
    mode: str | None = None
    site_mode: str | None = None  # the site file's then. Changing that overrides staff's mode
    settings: dict[str, SavedSetting] = {}
    lesson: Lesson | None = None
    last_lesson: Lesson | None = None
    session: Session | None = None
    boot: str | None = None  # with `uptime`, when they were given
    uptime: FiniteFloat = 0.0

    @field_validator("lesson", "last_lesson")
    @classmethod
    def _can_go_on(cls, lesson: Lesson | None) -> Lesson | None:
        if lesson and not 0 <= lesson.index < len(lesson.steps) - (lesson.state == "resting"):
            raise ValueError("there is no such step")
        if (
            lesson
            and lesson.groups
            and not 0 <= lesson.groups[0] < lesson.groups[1] <= _MOST_GROUPS
        ):
            raise ValueError("there is no such group")
        return lesson


def load_controls(logs: Path) -> SavedControls:
    try:
        return SavedControls.model_validate_json((logs / NAME).read_bytes())
    except OSError:  # none given yet, or a fault of the log's
        return SavedControls()
    except ValidationError:
        return SavedControls(paused=True)  # it may have said so


def dated(controls: SavedControls, age: float) -> SavedControls:
    given = {"boot": _BOOT.read_text().strip(), "uptime": time.monotonic() - age}
    return controls.model_copy(update=given)


def save_controls(logs: Path, controls: SavedControls) -> None:
    replace_json(logs / NAME, controls.model_dump())


def age_of(controls: SavedControls, logs: Path) -> float:
    """Seconds since they were given. The date may jump, so it counts only across a reboot."""
    try:
        if controls.boot == _BOOT.read_text().strip():
            return max(time.monotonic() - controls.uptime, 0.0)
        return max(time.time() - (logs / NAME).stat().st_mtime, 0.0)
    except OSError:
        return 0.0
