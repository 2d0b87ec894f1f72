"""Work that must not hold this process up: in a child process, or in a repeating thread."""

import ctypes
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from typing import Any

from appliance.model.errors import UserError

_PR_SET_PDEATHSIG = 1

_PARTING_SECONDS = 0.5


class Child:
    """A function that runs in a process of its own, which dies with this one."""

    def __init__(self, work: Callable[..., None], *arguments: Any) -> None:
        # A fresh interpreter: a fork would inherit the engine's threads and compiler.
        context = multiprocessing.get_context("spawn")
        self._process = context.Process(
            target=_run, args=(os.getpid(), work, arguments), daemon=True
        )
        self._process.start()

    @property
    def exit_code(self) -> int | None:
        """None while it runs."""
        return self._process.exitcode

    def wait(self, seconds: float | None) -> None:
        self._process.join(seconds)

    def close(self) -> None:
        self._process.kill()
        self._process.join()


def _run(parent: int, work: Callable[..., None], arguments: tuple[Any, ...]) -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    if os.getppid() == parent:
        try:
            work(*arguments)
        except UserError as error:
            print(f"Error: {error}", file=sys.stderr)
            sys.exit(2)


class PeriodicWorker:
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
