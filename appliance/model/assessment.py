"""What the playground makes of play, for steering, the log and `status`."""

from typing import Literal, NamedTuple

BreakdownKind = Literal["not_chasing", "cannot_catch", "left_out", "idle", "roles_ignored"]


class Breakdown(NamedTuple):
    kind: BreakdownKind
    player: int | None  # None for the whole group
    since: float


class PlayAssessment(NamedTuple):
    activity: str | None = None  # as in chasing, scattering, huddling, standing or other
    breakdowns: tuple[Breakdown, ...] = ()
