"""The JSON API: the engine's status, and its commands as they are."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import aclosing
from pathlib import Path

from pydantic import ConfigDict, TypeAdapter, ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp

from appliance.ipc.commands import Command, Refused, send_command
from appliance.panel.access import Access
from appliance.panel.feed import StatusFeed
from appliance.panel.page import page_routes
from appliance.system.web import protected, refusal

MOST_PAGES = 64

_COMMAND = TypeAdapter(Command, config=ConfigDict(allow_inf_nan=False))
_EXAMPLE = '{"kind": "session", "value": 600}'
_CLOCK_SLACK_SECONDS = 0.25


class Api:
    def __init__(self, socket: Path, feed: StatusFeed, access: Access) -> None:
        self._socket, self._feed, self._access = socket, feed, access
        self.is_closing = False
        self.routes: list[BaseRoute] = [
            Route("/api/status", self._status),
            Route("/api/events", self._events),
            Route("/api/commands", self._command, methods=["POST"]),
            *page_routes(),
        ]

    def app(self) -> ASGIApp:
        inner = Starlette(routes=self.routes, exception_handlers={HTTPException: _as_json})
        return protected(inner, self._access.is_own_host, self._access.check)

    async def _status(self, _: Request) -> Response:
        return Response(await self._feed.fresh(), media_type="application/json")

    async def _events(self, request: Request) -> Response:
        async def events() -> AsyncIterator[str]:
            async with aclosing(self._feed.follow()) as statuses:
                async for status in statuses:
                    if self.is_closing or not self._access.pairing_of(request):
                        return
                    yield f"data: {status}\n\n"

        if self._feed.followers >= MOST_PAGES:
            return refusal(503, f"{MOST_PAGES} pages are open already")
        return StreamingResponse(events(), media_type="text/event-stream")

    async def _command(self, request: Request) -> Response:
        given_at = _given_at(request)
        try:
            command = _COMMAND.validate_python(await request.json())
        except ClientDisconnect:
            return refusal(400, "the request was cut short")
        except ValidationError as error:
            first = error.errors()[0]
            place = "".join(f"{part}: " for part in first["loc"][:1])
            return refusal(400, f"{place}{first['msg']}. A command is as in {_EXAMPLE}")
        except (ValueError, RecursionError):
            return refusal(400, f"Invalid JSON. A command is as in {_EXAMPLE}")
        try:
            return JSONResponse(
                await asyncio.to_thread(send_command, self._socket, command, given_at)
            )
        except Refused as error:
            return refusal(409, str(error))
        except OSError:
            return refusal(503, "the engine does not answer, and the order is void")
        finally:
            self._feed.hurry()


def _given_at(request: Request) -> float:
    """An order that says when it was given expires on the network too."""
    now = time.monotonic()
    try:
        given_at = float(request.query_params.get("clock", now))
    except ValueError:
        raise HTTPException(400, "clock is a number, as in the status") from None
    if not 0 <= given_at <= now + _CLOCK_SLACK_SECONDS:  # as from before a reboot
        raise HTTPException(409, "that is not the box's clock, so read the status again")
    return min(given_at, now)


def _as_json(_: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return refusal(error.status_code, error.detail, dict(error.headers or {}))
