"""Text for a terminal of 80 columns."""

import textwrap

COLUMNS = 80


def row(name: str, text: str, indent: int = 12) -> str:
    """A name, and beside it a text, whose lines are wrapped one by one and keep their indent."""
    lines = []
    for line in map(_printable, text.splitlines()):
        inset = " " * (len(line) - len(line.lstrip()))
        lines += textwrap.wrap(
            line, COLUMNS - indent, subsequent_indent=inset, break_on_hyphens=False
        )
    return name.ljust(indent) + ("\n" + " " * indent).join(lines)


def duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{int(seconds / length)} {unit}"
    return f"{int(seconds)} s"


def format_megabytes(megabytes: int) -> str:
    return f"{megabytes} MB" if megabytes < 1000 else f"{megabytes / 1000:.1f} GB"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _printable(text: str) -> str:
    """What a file or a device said must not steer the terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)
