"""Ctrl-C and SIGTERM as a request to stop, so that work ends in good order."""

import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def stop_requests() -> Iterator[Callable[[], bool]]:
    """Yields a function that says whether one has come."""
    signals: list[int] = []
    with ExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM):
            before = signal.signal(number, lambda received, _: signals.append(received))
            stack.callback(signal.signal, number, before)
        yield lambda: bool(signals)
