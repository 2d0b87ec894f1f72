"""The engine's status for any number of pages. The engine is asked once for them all."""

import asyncio
import json
import time
from collections.abc import AsyncGenerator
from contextlib import suppress
from pathlib import Path

from appliance.ipc.status import Status, read_status

_POLL_SECONDS = 0.18  # the answer then comes with every fourth tick
_BEAT_SECONDS = 0.5  # a page hears this often even from a stuck engine, and takes silence for loss


class StatusFeed:
    def __init__(self, socket: Path) -> None:
        self._socket, self._newest = socket, ""
        self.followers = 0
        self._is_hurried, self._published = asyncio.Event(), asyncio.Event()
        self._next = asyncio.Event()  # set at the end of the next read to begin

    def hurry(self) -> None:
        self._is_hurried.set()

    async def fresh(self) -> str:
        """As JSON, and from after this call."""
        self.hurry()
        await self._next.wait()
        return self._newest

    async def follow(self) -> AsyncGenerator[str, None]:
        """A slow reader skips to the newest."""
        self.followers += 1
        try:
            yield await self.fresh()
            while True:
                await self._published.wait()
                yield self._newest
        finally:
            self.followers -= 1

    async def run(self) -> None:
        status = None
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._is_hurried.wait(), _POLL_SECONDS)
            if not (self.followers or self._is_hurried.is_set()):
                status = None
                continue
            self._is_hurried.clear()
            done, self._next = self._next, asyncio.Event()
            reading = asyncio.create_task(asyncio.to_thread(read_status, self._socket))
            while not (await asyncio.wait([reading], timeout=_BEAT_SECONDS))[0]:
                if status:
                    self._publish(status)
            self._publish(status := reading.result())
            done.set()

    def _publish(self, status: Status) -> None:
        self._newest = json.dumps({"clock": round(time.monotonic(), 3), **status})
        self._published.set()
        self._published.clear()
