"""Reading events from CSV: a game log's, or with a session column an export's."""

import math
from collections import defaultdict
from pathlib import Path
from typing import cast

import numpy as np

from appliance.model.errors import UserError
from appliance.model.events import Event, Kind
from appliance.storage.files.csv_table import CsvTable

_LARGEST = 1e9
_OF_TWO = ("tag", "identities_swapped")
_OF_ONE = (*_OF_TWO, "joined", "left", "tagger_chosen", "tagger_released", "thawed")


def parse_events(path: Path, text: str, skipped: int = 0) -> dict[str, tuple[Event, ...]]:
    """Each session's, in order of time. Without that column there is one, named ""."""
    numbers, texts = ("t", "player", "other", "since"), ("kind", "cause", "session")
    table = CsvTable(path, text, Event._fields[:5], set(numbers), set(texts), skipped)
    t, player, other, since = (table.numbers.get(n, np.full(table.rows, np.nan)) for n in numbers)
    kind, cause, session = map(table.texts, texts)
    needed = {"t": True, "player": np.isin(kind, _OF_ONE), "other": np.isin(kind, _OF_TWO)}
    for name, values in table.numbers.items():
        is_given = needed.get(name, False) | ~np.isnan(values)
        if len(wrong := np.flatnonzero(is_given & ~(np.abs(values) <= _LARGEST))):
            raise UserError(
                f"{table.where(wrong[0])}: {name} is {table.cell(wrong[0], name)[:40]!r}, which "
                "tagfloor did not write. Correct it, or delete the row."
            )
    events = defaultdict(list)
    order = np.argsort(t, kind="stable")
    columns = (one[order].tolist() for one in (session, t, kind, cause, player, other, since))
    for name, when, what, why, who, whom, start in zip(*columns, strict=True):
        start = None if math.isnan(start) else start
        events[name].append(Event(when, cast(Kind, what), why, _id(who), _id(whom), start))
    return {name: tuple(some) for name, some in events.items()}


def _id(number: float) -> int | None:
    return None if math.isnan(number) else int(number)
