"""Work that may wait on a network or a disk, repeated in a thread so that it holds up no other."""

import threading
from collections.abc import Callable

_PARTING_SECONDS = 0.5


class Chore:
    def __init__(self, work: Callable[[], float]) -> None:
        """`work` returns the seconds until it is due again."""
        self._work, self._woken, self._is_over = work, threading.Event(), False
        self._thread = threading.Thread(target=self._repeat, daemon=True)
        self._thread.start()

    @property
    def has_crashed(self) -> bool:
        return not self._thread.is_alive()

    def hurry(self) -> None:
        self._woken.set()

    def close(self) -> None:
        self._is_over = True
        self._woken.set()
        self._thread.join(_PARTING_SECONDS)

    def _repeat(self) -> None:
        while not self._is_over:
            self._woken.wait(self._work())
            self._woken.clear()
