"""Things that happen in a game."""

from typing import Literal, NamedTuple

Kind = Literal[
    "game_started",
    "game_ended",
    "joined",
    "left",
    "tagger_chosen",
    "tagger_released",
    "tag",
    "spark_caught",
    "identities_swapped",
    "tag_flagged",
    "activity",
    "breakdown_began",
    "breakdown_ended",
]


class Event(NamedTuple):
    t: float
    kind: Kind
    cause: str
    player: int | None = None
    other: int | None = None  # who held the tagger's role before, or the other of a swapped pair
    since: float | None = None  # when a swapped pair was first confused, or a flagged tag was made
