"""The engine's socket at its plainest. It imports little, so that `status` starts quickly."""

import json
import socket
from pathlib import Path
from typing import Any

PROTOCOL = 2  # raise it when a command or the status changes its meaning
LARGEST_PACKET = 200_000
STATUS = b"status\n"  # the request, and the topic of its answer
COMMAND = b"command\n"  # likewise, for staff


def new_socket() -> socket.socket:
    return socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET | socket.SOCK_NONBLOCK)


def ask(path: Path, topic: bytes, seconds: float, request: str = "") -> Any:
    """Raises OSError if no answer comes in that time."""
    with new_socket() as connection:
        connection.settimeout(seconds)
        connection.connect(str(path))
        connection.send(topic + request.encode())
        answer = connection.recv(LARGEST_PACKET)
    try:
        return json.loads(answer.removeprefix(topic))
    except ValueError:
        raise ConnectionError("its answer makes no sense" if answer else "it hung up") from None
