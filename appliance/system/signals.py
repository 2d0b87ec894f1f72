"""Signals as requests, so that work changes course in good order."""

import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def caught(*numbers: signal.Signals) -> Iterator[list[int]]:
    """Yields a list that grows with each one that comes."""
    signals: list[int] = []
    with ExitStack() as stack:
        for number in numbers:
            before = signal.signal(number, lambda received, _: signals.append(received))
            stack.callback(signal.signal, number, before)
        yield signals


@contextmanager
def stop_requests() -> Iterator[Callable[[], bool]]:
    """Yields a function that says whether Ctrl-C or SIGTERM has come."""
    with caught(signal.SIGINT, signal.SIGTERM) as signals:
        yield lambda: bool(signals)
