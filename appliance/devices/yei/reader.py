"""Headings from the dongle, for as long as the engine runs and whatever happens to the dongle."""

import logging
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from appliance.devices.yei.dongle import connected
from appliance.devices.yei.port import DongleFault
from appliance.devices.yei.streaming import Streaming
from appliance.faults.log import RateLimiter, log_fault
from appliance.model.headings import NO_GYROSCOPES, DongleHealth, Gyroscopes, HeadingSample
from appliance.site.schema import GyroscopeSettings

_RETRY_SECONDS = 1.0
_QUEUED = 4000  # ten seconds of fifteen sensors; the oldest go first

logger = logging.getLogger(__name__)


class DongleReader:
    """Reads the dongle in a thread, so that neither port nor radio can hold up a tick."""

    def __init__(self, port: Path | None = None) -> None:
        self._port = port
        self._queue: deque[HeadingSample] = deque(maxlen=_QUEUED)
        self._health = DongleHealth("starting")
        self._limiter = RateLimiter()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="gyroscopes", daemon=True)
        self._thread.start()

    def samples(self, t: float) -> list[HeadingSample]:
        return [self._queue.popleft() for _ in range(len(self._queue))]

    def health(self) -> DongleHealth:
        return self._health

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _run(self) -> None:
        while not self._closing.is_set():
            try:
                self._stream()
            except DongleFault as error:
                now = time.monotonic()
                if error.cause != self._health.cause and self._limiter.take(now):
                    log_fault(error.fault)
                self._health = DongleHealth("down", error.cause, since=self._health.since or now)
                self._closing.wait(_RETRY_SECONDS)

    def _stream(self) -> None:
        with connected(self._port) as dongle:
            streaming = Streaming(dongle, self._queue.append)
            while not self._closing.is_set():
                streaming.step()
                is_news = streaming.health.state != self._health.state
                if is_news and self._limiter.take(time.monotonic()):
                    logger.info("the gyroscopes' dongle is %s", streaming.health.state)
                self._health = streaming.health
            streaming.stop()


@contextmanager
def site_gyroscopes(settings: GyroscopeSettings) -> Iterator[Gyroscopes]:
    if settings.enabled:
        with closing(DongleReader(settings.port)) as reader:
            yield Gyroscopes(reader.samples, reader.health)
    else:
        yield NO_GYROSCOPES
