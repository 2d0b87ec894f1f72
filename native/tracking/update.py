"""One depth frame to updated tracks. It is a single call, since each costs a microsecond."""

from typing import Any

from numba import types
from numba.experimental import structref

from native.arrays import Depth, Floats, Records
from native.compiling import kernel
from native.detection.detect import Rig, detect_heads
from native.detection.foreground import Background
from native.detection.settling import Changes, settle
from native.tracking.arrival import watch_origins
from native.tracking.association import Pairs, association_costs, plain_pairs
from native.tracking.lifecycle import TrackTable, predict, take_heads


@structref.register
class _StateType(types.StructRef):  # type: ignore[misc]
    pass


class State(structref.StructRefProxy):  # type: ignore[misc]
    """All that a sensor's frame reads and changes. One argument passes in half the time of four."""


structref.define_proxy(State, _StateType, ["table", "rig", "background", "changes"])


@kernel
def state_of(table: TrackTable, rig: Rig, background: Background, changes: Changes) -> State:
    """It shares their arrays."""
    return State(table, rig, background, changes)


@kernel
def update_tracks(state: Any, sensor: int, t: float, depth: Depth) -> tuple[Records, Floats | None]:
    """Returns the heads. If tracks vie for one, none is taken yet, and the costs come too."""
    table, rig, background, changes = state.table, state.rig, state.background, state.changes
    predictions = predict(table, t)
    settle(rig.views[sensor], t, depth, background.limits, changes, predictions)
    watch_origins(table.tracks[: len(predictions)], rig.views, sensor, depth, background)
    heads = detect_heads(rig, background, sensor, t, depth, predictions)
    costs = association_costs(table.tracks, predictions, heads, rig.views, sensor)
    rows, columns, is_contested = plain_pairs(costs)
    if not is_contested:
        take_heads(table, heads, Pairs(costs, rows, columns), rig.views, sensor)
    return heads, costs if is_contested else None
