"""The whole lines of a game log's table, in whatever state a power cut left it."""

import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

_LONGEST_LINE = 1000

logger = logging.getLogger(__name__)


def whole_lines(path: Path) -> Iterator[str]:
    """The header, and then the rows. A damaged row is blank, so that each keeps its line number."""
    with suppress(FileNotFoundError), path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = iter(partial(file.readline, _LONGEST_LINE), "")
        header = next(lines, "")
        yield header
        row = re.compile(r"[0-9]{1,9}(?:\.[0-9]+)?" + r",[\w.-]*" * header.count(",") + r"\n")
        damaged = 0
        for line in lines:
            if row.fullmatch(line):
                yield line
            elif line.endswith("\n"):  # a torn last line is to be expected
                yield "\n"
                damaged += bool(line.strip(",\n"))
        if damaged:
            logger.warning("%s: left out %d damaged line%s", path, damaged, "s" * (damaged > 1))


def columns_of(header: str) -> list[str]:
    return header.rstrip("\n").split(",")
