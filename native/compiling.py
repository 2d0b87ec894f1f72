"""How every kernel is compiled."""

import pickle
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event, serialize

Function = TypeVar("Function", bound=Callable[..., Any])


# Sums may be reordered, which lets them vectorise. Infinities keep their meaning.
_OPTIONS = {"fastmath": {"reassoc", "contract", "arcp", "nsz"}, "error_model": "numpy"}
_INLINED = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}

_FILES = sorted(one for one in Path(__file__).parent.rglob("*") if one.suffix in (".py", ".npz"))
_SOURCES = zlib.crc32(b"".join(map(Path.read_bytes, _FILES)))


class NotCompiled(Exception):
    """A kernel is not in the cache."""


class _CheckedFiles:
    """numba neither syncs nor checks its cache, and would run whatever a power cut left of it."""

    def __init__(self, files: Any) -> None:
        self._files, self.flush = files, files.flush

    def save(self, key: object, compiled: object) -> None:
        data = serialize.dumps(compiled)
        with suppress(OSError):  # a full disk must not stop play
            self._files.save(key, (zlib.crc32(data), data))

    def load(self, key: object) -> object:
        try:
            checksum, data = self._files.load(key) or (None, b"")
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
            return None
        return pickle.loads(data) if zlib.crc32(data) == checksum else None


class _Refusal(event.Listener):  # type: ignore[misc]
    def on_start(self, _: object) -> None:
        raise NotCompiled

    def on_end(self, _: object) -> None:
        """Nothing was begun."""


@contextmanager
def cached_only() -> Iterator[None]:
    """Within this, a kernel raises NotCompiled where it would compile."""
    with event.install_listener("numba:compile", _Refusal()):
        yield


def kernel(function: Function, **options: bool) -> Function:
    """Called from Python, and kept on disk once compiled."""
    # numba files it under this name, and would miss a change to a step in another file.
    function.__qualname__ += f"_{_SOURCES:08x}"
    compiled = numba.njit(cache=True, **_OPTIONS, **options)(function)
    compiled._cache._cache_file = _CheckedFiles(compiled._cache._cache_file)
    return cast(Function, compiled)


def threaded_kernel(function: Function) -> Function:
    """Other threads run meanwhile. In the engine, winning the interpreter back would cost time."""
    return kernel(function, nogil=True)


def step(function: Function) -> Function:
    """Called only from kernels, so it needs no entry from Python."""
    return cast(Function, numba.njit(**_INLINED, **_OPTIONS)(function))


def leaf(function: Function) -> Function:
    """A step that makes no array, and calls none that does. It need not count references."""
    return cast(Function, numba.njit(_nrt=False, **_INLINED, **_OPTIONS)(function))
