"""The paths that a demo's bodies follow, from a tracks file."""

from pathlib import Path

import numpy as np

from appliance.model.errors import UserError
from appliance.simulation import paths
from appliance.site.schema import PlayField
from appliance.storage.tables.tracks import read_clips


def followed_paths(file: Path, field: PlayField, most_at_once: int) -> list[paths.Path]:
    found = read_clips(file)[0].paths()
    starts, ends = (np.sort([path[row, 0] for path in found]) for row in (0, -1))
    at_once = int((np.arange(1, len(found) + 1) - np.searchsorted(ends, starts)).max())
    if at_once > most_at_once:
        raise UserError(
            f"{file} has {at_once} players at once, and the demo takes {most_at_once} at most. "
            "If it holds several games, give each its own value in a `session` column."
        )
    return paths.fitted(found, field)
