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
]


class Event(NamedTuple):
    t: float
    kind: Kind
    cause: str
    player: int | None = None
    other: int | None = None  # who held the tagger's role before
