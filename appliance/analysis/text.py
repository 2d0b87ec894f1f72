"""Figures as people read them, and the caveats that go beside them."""

DASH = "\N{EN DASH}"

SIMULATED = "The players are simulated. Nothing here is a measurement of people."
REPLAYED = (
    "The engine was playing a recording, whose players may be simulated. They never saw the logged "
    "roles, so scores against those mean nothing."
)


def percent(share: float | None, decimals: int = 1) -> str:
    """A dash where there is nothing to divide by."""
    if share is None or share != share:
        return DASH
    return f"{100 * share:.{decimals}f}\N{NO-BREAK SPACE}%"


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    whole = f"{minutes}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}"
    return f"{whole}:{rest:02}"


def shortened(name: str, most: int = 22) -> str:
    """A name that fits a chart's axis. Its end is kept too, since that is where names differ."""
    name = "".join(letter if letter.isprintable() else " " for letter in name)
    half = most // 2
    return name if len(name) <= most else f"{name[: half - 1]}\N{HORIZONTAL ELLIPSIS}{name[-half:]}"
