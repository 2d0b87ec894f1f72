"""systemd's notify socket."""

import socket
import threading
import time

from tests.support.doubles.processes import wait_for


class Systemd:
    def __init__(self, folder, name="notify"):
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._socket.bind(str(folder / name))
        self.variables = {"NOTIFY_SOCKET": str(folder / name)}
        self.heard = []  # each message, with its time
        self._thread = threading.Thread(target=self._listen, daemon=True)
        self._thread.start()

    def times(self, start):
        return [t for message, t in self.heard if message.startswith(start)]

    def wait_for(self, start, seconds=30):
        """When such a message first came."""
        return wait_for(lambda: self.times(start), seconds)[0]

    def close(self):
        self._socket.shutdown(socket.SHUT_RD)
        self._thread.join()
        self._socket.close()

    def _listen(self):
        while message := self._socket.recv(4096):
            self.heard.append((message.decode(), time.monotonic()))
