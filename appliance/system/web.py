"""Serving a page: who may ask, how much they may send, and what the page may load."""

import secrets
import socket
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Mount
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from appliance.model.errors import UserError

MOST_BODY_BYTES = 16 << 10
MOST_CONNECTIONS = 160

_SEND_BUFFER_BYTES = 32 << 10  # more would only keep stale messages for a stalled reader
_STALL_MILLISECONDS = 15_000

_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


def refusal(status: int, cause: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"error": cause}, status, headers)


def protected(
    inner: ASGIApp,
    is_own_host: Callable[[HTTPConnection], bool],
    check: Callable[[HTTPConnection], Response | None],
) -> ASGIApp:
    """`inner`, for requests from its own pages that `check` does not answer in its place."""

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request = HTTPConnection(scope)
        answer: ASGIApp
        if not is_own_host(request) or _is_cross_site(request):
            answer = refusal(403, "this request names another host, or came from another site")
        elif _is_too_long(request):
            answer = refusal(413, f"a request needs a length of at most {MOST_BODY_BYTES} bytes")
        else:
            answer = check(request) or inner
        await answer(scope, receive, send_with_headers)

    return app


def _is_cross_site(request: HTTPConnection) -> bool:
    """A link from elsewhere may be followed, since the other site cannot read the answer."""
    headers = request.headers
    own = f"{request.scope['scheme']}://{headers.get('host')}"
    is_link = request.scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"
    is_foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    return headers.get("origin", own) != own or (is_foreign and not is_link)


def _is_too_long(request: HTTPConnection) -> bool:
    headers = request.headers
    return "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MOST_BODY_BYTES


def guarded(routes: Sequence[BaseRoute], hosts: Collection[str], token: str) -> ASGIApp:
    """The routes under /TOKEN/, for requests that name one of `hosts`, each with its port.

    The token is in the path because a cookie would also go to the host's other ports.
    """

    def check(request: HTTPConnection) -> Response | None:
        given = request.scope["path"].removeprefix("/").partition("/")[0]
        if secrets.compare_digest(given.encode(errors="replace"), token.encode()):
            return None
        return PlainTextResponse("Open the whole link that tagfloor printed.", 403)

    inner = Starlette(
        routes=[Mount(f"/{token}", routes=routes)], exception_handlers={UserError: _mistake}
    )
    return protected(inner, lambda request: request.headers.get("host") in hosts, check)


def _mistake(_: Request, error: Exception) -> Response:
    return PlainTextResponse(str(error), 400)


class Port(socket.socket):
    """A listening socket. When it is full, the address with the most connections loses its oldest.

    So a client that holds connections open cannot keep another out, even before a TLS handshake.
    """

    def __init__(self, address: str, port: int) -> None:
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        super().__init__(fileno=socket.create_server((address, port), family=family).detach())
        self._peers: dict[socket.socket, str] = {}
        # Each connection inherits these.
        self.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER_BYTES)
        self.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, _STALL_MILLISECONDS)
        self.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)

    def accept(self) -> tuple[socket.socket, Any]:
        connection, address = super().accept()
        peers = self._peers = {one: peer for one, peer in self._peers.items() if one.fileno() >= 0}
        peers[connection] = address[0]
        if len(peers) > MOST_CONNECTIONS:
            ((greediest, _),) = Counter(peers.values()).most_common(1)
            oldest = next(one for one, peer in peers.items() if peer == greediest)
            del peers[oldest]
            with suppress(OSError):  # its peer has gone already
                oldest.shutdown(socket.SHUT_RDWR)
        return connection, address


def server_config(app: ASGIApp, certificate: Path | None = None) -> uvicorn.Config:
    """Requests are not logged, since they hold tokens. Nor is a stranger's nonsense."""
    return uvicorn.Config(
        app,
        log_level="error",
        access_log=False,
        lifespan="off",
        http="h11",  # which limits the size of the headers
        ws="none",
        proxy_headers=False,
        server_header=False,
        backlog=128,  # asyncio accepts as many at a time, before it closes any
        timeout_graceful_shutdown=1,
        ssl_certfile=certificate,
        ssl_keyfile_password="none",  # or OpenSSL would ask for one on the terminal
    )


def serve(app: ASGIApp, listener: socket.socket) -> None:
    """Until SIGINT or SIGTERM."""
    uvicorn.Server(server_config(app)).run([listener])
