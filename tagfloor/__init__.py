"""tagfloor's analysis for notebooks, with DataFrames in and out. See docs/analysis.md."""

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
from appliance.model.errors import UserError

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
