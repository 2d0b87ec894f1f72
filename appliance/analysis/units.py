"""Figures as people read them."""

DASH = "\N{EN DASH}"


def percent(share: float | None, decimals: int = 1) -> str:
    """A dash where there is nothing to divide by."""
    if share is None or share != share:
        return DASH
    return f"{100 * share:.{decimals}f}\N{NO-BREAK SPACE}%"


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return (
        f"{minutes}:{rest:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{rest:02}"
    )
