"""What the floor shows an installer, in place of the game."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Mark:
    """A place to stand on, given in a projector's picture since the floor's is not known yet."""

    projector: int
    across: float  # -1 at the left, 1 at the right
    up: float  # -1 at the bottom, 1 at the top


@dataclass(frozen=True, slots=True)
class Guide:
    headline: str = ""
    advice: str = ""
    progress: float = 0.0  # 0 to 1
    mark: Mark | None = None
    has_pattern: bool = False  # a metre grid, under the players' circles
