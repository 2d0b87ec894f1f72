"""python-tuio's client on loopback, which notes what it is told."""

import threading
from contextlib import contextmanager

from pythontuio import TuioClient, TuioListener

from tests.support.doubles.processes import wait_for


class _Notes(TuioListener):
    def __init__(self, client):
        self._client = client
        self.address = None
        self.came, self.left = [], []  # session ids
        self.frames = []  # for each bundle, every session's place and velocity

    @property
    def present(self):
        return self.frames[-1] if self.frames else {}

    def add_tuio_cursor(self, cursor):
        self.came.append(cursor.session_id)

    def remove_tuio_cursor(self, cursor):
        self.left.append(cursor.session_id)

    def refresh(self, _):
        cursors = self._client.cursors
        self.frames.append({one.session_id: (*one.position, *one.velocity) for one in cursors})


@contextmanager
def tuio_client():
    client = TuioClient(("127.0.0.1", 0))
    notes = _Notes(client)
    client.add_listener(notes)
    threading.Thread(target=client.start, daemon=True).start()
    notes.address = f"127.0.0.1:{wait_for(lambda: client.server_address[1])}"
    try:
        yield notes
    finally:
        client.shutdown()
        client.server_close()
