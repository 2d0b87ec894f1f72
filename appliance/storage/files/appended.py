"""A file that grows, and loses nothing to a write that fails."""

import os
from pathlib import Path


class AppendedFile:
    """Text stays in memory until the disk has it. A second try writes over the first one's part."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("xb", buffering=0)
        self._safe, self._waiting = 0, bytearray()

    def write(self, text: str) -> None:
        self._waiting += text.encode()

    def sync(self) -> None:
        if self._waiting:
            written, descriptor = 0, self._file.fileno()
            while written < len(self._waiting):
                written += os.pwrite(descriptor, self._waiting[written:], self._safe + written)
            os.fsync(descriptor)
            self._safe, self._waiting = self._safe + written, bytearray()

    def close(self) -> None:
        self._file.close()
