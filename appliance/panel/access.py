"""What every request passes before any route: its host, its pairing and its rate."""

import re
import socket
import time
from collections.abc import Hashable
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse, Response

from appliance.panel.page import unpaired_page
from appliance.panel.pairings import DAY_SECONDS, Pairing, Pairings
from appliance.site.panel import PanelSettings
from appliance.system.web import refusal

COOKIE = "tagfloor_panel"
# Requests a second, and at once. They are counted apart, so that no flood can hold up a pause.
STRANGERS, ORDERS, READS = (2, 60), (10, 40), (50, 600)

_DEVICE = re.compile(r"iPhone|iPad|Android|Windows|Macintosh|CrOS")
_MOST_REMEMBERED = 1024


class RateLimit:
    """A leaky bucket for each key."""

    def __init__(self, a_second: float, at_once: int) -> None:
        self._gap, self._depth = 1 / a_second, at_once / a_second
        self._empty_at: dict[Hashable, float] = {}

    def allows(self, key: Hashable, now: float) -> bool:
        start = max(self._empty_at.pop(key, now), now)
        is_allowed = start + self._gap / 2 < now + self._depth
        self._empty_at[key] = start + self._gap * is_allowed
        if len(self._empty_at) > _MOST_REMEMBERED:
            del self._empty_at[next(iter(self._empty_at))]
        return is_allowed


class Access:
    def __init__(self, settings: PanelSettings, pairings: Pairings) -> None:
        self._settings, self._pairings = settings, pairings
        name = socket.gethostname().lower()
        self._hosts = {"localhost", name, f"{name}.local", settings.host or name}
        self._strangers, self._orders = RateLimit(*STRANGERS), RateLimit(*ORDERS)
        self._reads = RateLimit(*READS)

    def is_own_host(self, request: HTTPConnection) -> bool:
        """Any other name may be a stranger's, which their DNS has turned to the box."""
        with suppress(ValueError):
            host = urlsplit(f"//{request.headers.get('host', '')}").hostname
            return host in self._hosts or host == request.scope["server"][0]
        return False

    def pairing_of(self, request: HTTPConnection) -> Pairing | None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        secret = token.strip() if scheme.lower() == "bearer" else request.cookies.get(COOKIE, "")
        pairing = self._pairings.find(secret)
        return pairing if pairing and pairing.kind != "code" else None

    def check(self, request: HTTPConnection) -> Response | None:
        """None lets it through to the routes."""
        pairing, is_get = self.pairing_of(request), request.scope["method"] == "GET"
        path = request.scope["path"]
        is_link = is_get and path.startswith("/pair/")
        if is_link and (welcome := self._pair(request, path.removeprefix("/pair/"), pairing)):
            return welcome
        limit = (self._reads if is_get else self._orders) if pairing else self._strangers
        if not limit.allows(pairing or request.scope["client"][0], time.monotonic()):
            return refusal(429, "too many requests, so slow down", {"retry-after": "1"})
        if pairing:
            return RedirectResponse("/", 303) if is_link else None
        if path.startswith("/api/"):
            cause = "the token is missing, unknown, expired or revoked"
            return refusal(401, cause, {"www-authenticate": "Bearer"})
        return unpaired_page(request.headers.get("accept-language", ""), is_link)

    def _pair(self, request: HTTPConnection, code: str, old: Pairing | None) -> Response | None:
        device = _DEVICE.search(request.headers.get("user-agent", ""))
        name = f"{device[0] if device else 'Browser'} at {request.scope['client'][0]}"
        seconds = self._settings.pairing_days * DAY_SECONDS
        try:
            secret = self._pairings.redeem(code, name, seconds)
        except OSError as error:
            return refusal(503, f"the box cannot store the pairing: {error.strerror}")
        if not secret:
            return None
        if old and old.kind == "phone":  # its cookie is about to be replaced
            self._pairings.revoke([old])
        response = RedirectResponse("/", 303)
        is_secure = request.scope["scheme"] == "https"
        # Lax, since a camera app that opens the link can count as another site.
        response.set_cookie(
            COOKIE, secret, round(seconds), secure=is_secure, httponly=True, samesite="lax"
        )
        return response
