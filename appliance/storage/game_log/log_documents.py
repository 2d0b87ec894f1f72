"""What is relied on in a game log's JSON files."""

import json
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasPath, BaseModel, Field

SHORTEST_SIDE, LONGEST_SIDE = 0.1, 10_000  # metres

_MOST_BYTES = 4 << 20

_Word = Annotated[str, Field(pattern=r"^\w[\w.+-]*$")]
_Side = Annotated[float, Field(ge=SHORTEST_SIDE, le=LONGEST_SIDE)]
_Count = Annotated[int, Field(ge=0)]


class Setting(BaseModel):
    """What a game was played with. A power cut may have left none of it."""

    source: _Word | None = None
    software: _Word | None = None
    seed: _Count | None = None
    field: tuple[_Side, _Side] | None = Field(
        default=None, validation_alias=AliasPath("site", "field", "size")
    )
    radius: _Side | None = Field(default=None, validation_alias=AliasPath("site", "game", "radius"))
    steering: dict[_Word, bool] = Field(default={}, validation_alias=AliasPath("site", "steering"))


class Totals(BaseModel):
    seconds: float = Field(ge=0, le=1e9)
    players: _Count
    most_players: _Count
    tags: _Count
    sparks: _Count
    corrections: _Count
    ended: _Word | None


def read_document(path: Path) -> dict[str, Any]:
    """Empty if it is missing or damaged."""
    try:
        with path.open("rb") as file:
            document = json.loads(file.read(_MOST_BYTES))
    except (FileNotFoundError, ValueError, RecursionError):
        return {}
    return document if isinstance(document, dict) else {}
