"""A PJLink class 1 projector on loopback. The boot test runs this file by itself."""

import hashlib
import secrets
import socketserver
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

OFF, ON, COOLING, WARMING = "0123"


class ProjectorDouble(socketserver.ThreadingTCPServer):
    daemon_threads = allow_reuse_address = True

    def __init__(self, password=None, port=0, is_instant=False):
        super().__init__(("127.0.0.1", port), _Connection)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.password, self.is_instant = password, is_instant
        self.power, self.orders = OFF, []
        self.answers = {"LAMP": "1234 1", "ERST": "000000"}  # or, for POWR, in place of the truth
        self.padding, self.asked = "", []
        self.declines_in_standby = False
        self.greeting = None  # bytes in place of the right one; b"" is silence

    def settle(self):
        """Warming or cooling is over."""
        self.power = {WARMING: ON, COOLING: OFF}.get(self.power, self.power)

    def answer(self, command, argument):
        self.asked.append(command)
        if self.declines_in_standby and (self.power, argument) == (OFF, "?"):
            return "ERR3"
        if command != "POWR" or command in self.answers:
            return self.answers.get(command, "ERR1")
        if argument == "?":
            return self.power
        self.orders.append(argument)
        if self.power in (WARMING, COOLING):
            return "ERR3"
        if argument != self.power:
            self.power = WARMING if argument == ON else COOLING
        if self.is_instant:
            self.settle()
        return "OK"


class _Connection(socketserver.BaseRequestHandler):
    def handle(self):
        with suppress(OSError):
            self._talk(self.server, self.request)

    def _talk(self, projector, connection):
        if projector.greeting is not None:
            connection.sendall(projector.greeting)
            connection.recv(1)
            return
        token, digest = secrets.token_hex(4), ""
        if projector.password:
            digest = hashlib.md5((token + projector.password).encode()).hexdigest()

        def send(line):
            connection.sendall(f"{projector.padding}{line}{projector.padding}\r".encode())

        send(f"PJLINK 1 {token}" if digest else "PJLINK 0")
        for line in connection.makefile(newline="\r"):
            if not line.startswith(f"{digest}%1"):
                connection.sendall(b"PJLINK ERRA\r")
                return
            command, argument = line.removeprefix(f"{digest}%1").split()
            send(f"%1{command}={projector.answer(command, argument)}")
            digest = ""


@contextmanager
def projector_double(**options):
    with ProjectorDouble(**options) as projector:
        threading.Thread(target=projector.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield projector
        finally:
            projector.shutdown()


if __name__ == "__main__":
    ProjectorDouble(Path(sys.argv[1]).read_text(), 4352, is_instant=True).serve_forever()
