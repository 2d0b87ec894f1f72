"""Serving a page: who may ask, how much they may send, and what the page may load."""

import secrets
import socket
from collections.abc import Collection, Sequence

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Mount
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from appliance.model.errors import UserError

MOST_BODY_BYTES = 16 << 10

_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


def guarded(routes: Sequence[BaseRoute], hosts: Collection[str], token: str) -> ASGIApp:
    """The routes under /TOKEN/, for requests that name one of `hosts`, each with its port.

    The token is in the path because a cookie would also go to the host's other ports.
    """
    inner = Starlette(
        routes=[Mount(f"/{token}", routes=routes)], exception_handlers={UserError: _mistake}
    )

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *Headers(_HEADERS).raw]
            await send(message)

        await (_refusal(scope, hosts, token) or inner)(scope, receive, send_with_headers)

    return app


def _refusal(scope: Scope, hosts: Collection[str], token: str) -> Response | None:
    headers = Headers(scope=scope)
    host, given = headers.get("host"), scope["path"].removeprefix("/").partition("/")[0]
    if host not in hosts or headers.get("origin", f"http://{host}") != f"http://{host}":
        return PlainTextResponse("This request came from another site.", 403)
    if not secrets.compare_digest(given.encode(errors="replace"), token.encode()):
        return PlainTextResponse("Open the whole link that tagfloor printed.", 403)
    if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MOST_BODY_BYTES:
        return PlainTextResponse(
            f"A request needs a length of at most {MOST_BODY_BYTES} bytes.", 413
        )
    return None


def _mistake(_: Request, error: Exception) -> Response:
    return PlainTextResponse(str(error), 400)


def serve(app: ASGIApp, listener: socket.socket) -> None:
    """Until SIGINT or SIGTERM. Requests are not logged, since they hold the token."""
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=1,
    )
    uvicorn.Server(config).run([listener])
