"""A process's side of its systemd unit: signals, the journal, readiness and the watchdog."""

import logging
import math
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from appliance.model.errors import UserError

_NOTICE_SECONDS = 0.25  # between two of a kind
_EXTENSION = f"EXTEND_TIMEOUT_USEC={60 * 10**6}"


@contextmanager
def caught(*numbers: signal.Signals) -> Iterator[list[int]]:
    """Yields a list to which each of these signals is added as it comes."""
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


class SystemdService:
    """What a process tells systemd, and the stop and reload requests that it gets."""

    def __init__(
        self,
        is_stopped: Callable[[], bool],
        notify: Callable[[str], object] | None = None,
        hangups: list[int] | None = None,
    ) -> None:
        self.is_stopped, self.is_service = is_stopped, notify is not None
        self._notify, self._hangups = notify, [] if hangups is None else hangups
        self._sent_at: dict[str, float] = {}

    def ready(self) -> None:
        self._send("READY=1", pause=math.inf)

    def completed(self) -> None:
        """Feeds the watchdog. Call it after a tick or a frame, and from nowhere else."""
        self.ready()
        self._sent_at.pop(_EXTENSION, None)  # the watchdog is back to its usual patience
        self._send("WATCHDOG=1")

    def ask_for_time(self) -> None:
        """Holds off the start timeout and the watchdog for a while."""
        self._send(_EXTENSION)

    def take_reload_request(self) -> bool:
        return bool(self._hangups and self._hangups.pop())

    def _send(self, message: str, pause: float = _NOTICE_SECONDS) -> None:
        now = time.monotonic()
        if self._notify and now - self._sent_at.get(message, -math.inf) >= pause:
            self._sent_at[message] = now
            self._notify(message)


@contextmanager
def supervised(name: str, is_service: bool) -> Iterator[SystemdService]:
    """Outside a service, only requests to stop are heard."""
    with ExitStack() as stack:
        is_stopped = stack.enter_context(stop_requests())
        if not is_service:
            yield SystemdService(is_stopped)
            return
        try:
            from systemd import daemon, journal
        except ImportError:
            raise UserError(
                "--service needs the systemd extra. Run: pip install systemd-python. On Debian, "
                "building that takes gcc, pkg-config, python3-dev and libsystemd-dev."
            ) from None
        handler = journal.JournalHandler(SYSLOG_IDENTIFIER=name)
        logging.basicConfig(format="%(message)s", handlers=[handler], force=True)
        yield SystemdService(is_stopped, daemon.notify, stack.enter_context(caught(signal.SIGHUP)))
