"""One depth frame to updated tracks. It is a single call, since each costs a microsecond."""

from native.arrays import Depth, Floats, Records
from native.compiling import kernel
from native.detection.detect import Rig, detect_heads
from native.detection.foreground import Background
from native.detection.settling import Changes, settle
from native.tracking.arrival import watch_origins
from native.tracking.association import Pairs, association_costs, plain_pairs
from native.tracking.lifecycle import TrackTable, predict, take_heads


@kernel
def update_tracks(
    table: TrackTable,
    rig: Rig,
    background: Background,
    changes: Changes,
    sensor: int,
    t: float,
    depth: Depth,
) -> tuple[Records, Floats | None]:
    """Returns the heads. If tracks vie for one, none is taken yet, and the costs come too."""
    predictions = predict(table, t)
    settle(rig.views[sensor], t, depth, background.limits, changes, predictions)
    watch_origins(table.tracks[: len(predictions)], rig.views, sensor, depth, background)
    heads = detect_heads(rig, background, sensor, t, depth, predictions)
    costs = association_costs(table.tracks, predictions, heads, rig.views, sensor)
    rows, columns, is_contested = plain_pairs(costs)
    if not is_contested:
        take_heads(table, heads, Pairs(costs, rows, columns), rig.views, sensor)
    return heads, costs if is_contested else None
