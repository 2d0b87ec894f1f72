"""tagfloor's analysis for notebooks, with DataFrames in and out. See docs/analysis.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from appliance.model.errors import UserError

if TYPE_CHECKING:
    from appliance.api import (
        activity,
        fit_roles,
        import_tracks,
        read_tracks,
        report,
        roles,
        track,
        train_activity,
    )

__all__ = [
    "UserError",
    "activity",
    "fit_roles",
    "import_tracks",
    "read_tracks",
    "report",
    "roles",
    "track",
    "train_activity",
]


def __getattr__(name: str) -> Any:
    """Late, so that a game's `tagfloor.games` does not bring pandas into the engine."""
    if name not in __all__:
        raise AttributeError(f"module 'tagfloor' has no attribute {name!r}")
    return getattr(import_module("appliance.api"), name)


def __dir__() -> list[str]:
    return __all__
