"""The engine's socket at its plainest. It imports little, so that `status` starts quickly."""

import json
import socket
from pathlib import Path
from typing import Any

LARGEST_PACKET = 200_000
STATUS = b"status\n"  # the request, and the topic of its answer
ORDER = b"order\n"  # likewise, for staff

_ORDER_SECONDS, _ANSWER_SECONDS = 1.5, 2.0


def new_socket() -> socket.socket:
    return socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET | socket.SOCK_NONBLOCK)


def ask(path: Path, topic: bytes, seconds: float, request: str = "") -> dict[str, Any]:
    """Raises OSError if no answer comes in that time."""
    with new_socket() as connection:
        connection.settimeout(seconds)
        connection.connect(str(path))
        connection.send(topic + request.encode())
        answer = connection.recv(LARGEST_PACKET)
    try:
        content: dict[str, Any] = json.loads(answer.removeprefix(topic))
    except ValueError:
        raise ConnectionError("its answer makes no sense" if answer else "it hung up") from None
    return content


def give_order(path: Path, order: str, given_at: float) -> dict[str, Any]:
    """It lapses well before the wait for its answer ends, so a failed order never acts later."""
    return ask(path, ORDER, _ANSWER_SECONDS, f"{given_at + _ORDER_SECONDS}\n{order}")
