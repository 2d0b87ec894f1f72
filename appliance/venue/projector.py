"""One projector's power and health, by PJLink class 1."""

import asyncio
import math
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from aiopjlink2 import (
    Errors,
    PJLink,
    PJLinkAuthenticationError,
    PJLinkConnectionError,
    PJLinkError,
    PJLinkMalfunctionError,
    PJLinkProjectorError,
    PJLinkProtocolError,
    PJLinkUnexpectedValueError,
    Power,
)

from appliance.faults.table import Fault
from appliance.ipc.messages import PartTrouble, ProjectorHealth, ProjectorState
from appliance.site.venue import PJLINK_PORT, ProjectorPower, host_and_port

CREDENTIAL = "tagfloor-pjlink"

_ANSWER_SECONDS = 5.0
_SETTLED_SECONDS, _UNSETTLED_SECONDS = 15.0, 2.0  # from one poll to the next
_REFUSED_SECONDS = 120.0  # a projector may lock out whoever keeps guessing
_STUCK_SECONDS = 300.0  # longer than cooling down and warming up again
_INSPECTION_SECONDS = 300.0  # some projectors lock up when they are asked too much
_MOST_LAMPS, _MOST_LAMP_HOURS = 8, 99_999  # PJLink's limits
_POWERS: dict[Power.State, ProjectorState] = {
    Power.State.OFF: "off",
    Power.State.ON: "on",
    Power.State.COOLING: "cooling",
    Power.State.WARMING: "warming",
}
_TROUBLES: dict[Errors.Level, PartTrouble] = {
    Errors.Level.WARN: "warning",
    Errors.Level.ERROR: "error",
}


def stored_password(name: str | None) -> str | None:
    """The projector's own credential, or else the one for all."""
    if folder := os.environ.get("CREDENTIALS_DIRECTORY"):
        for file in ([f"{CREDENTIAL}-{name}"] if name else []) + [CREDENTIAL]:
            with suppress(FileNotFoundError):
                return Path(folder, file).read_text("utf-8-sig", "replace").rstrip("\n")
    return None


class _Link(PJLink):
    async def _read_line(self, reader: asyncio.StreamReader) -> str:
        """Some projectors pad their lines with NUL bytes."""
        return (await super()._read_line(reader)).replace("\0", "").lstrip("\n")


class ProjectorLink:
    def __init__(self, settings: ProjectorPower, answer_seconds: float = _ANSWER_SECONDS) -> None:
        host, port = host_and_port(settings.address, PJLINK_PORT)
        # Many take one connection at a time, so none is kept from the venue's other controllers.
        self._link = _Link(
            host, port, stored_password(settings.name), answer_seconds, persistent=False
        )
        self.health = ProjectorHealth(settings.label)
        self.faults: list[Fault] = []
        self._wanted: bool | None = None
        self._obeyed_at = 0.0
        self._has_failed = False
        self._inspect_at = -math.inf

    async def poll(self, wanted: bool | None, now: float) -> float:
        """Switches it as wanted, if that is known. Returns the seconds to the next poll."""
        if wanted != self._wanted:
            self._wanted, self._obeyed_at = wanted, now
        try:
            is_settled = await self._switch(wanted)
            if now >= self._inspect_at:
                await self._inspect()
                self._inspect_at = now + _INSPECTION_SECONDS
        except PJLinkError as error:
            return self._fail(error)
        if is_settled or self._has_failed:
            self._obeyed_at = now
        self.faults, self._has_failed = self._faults_seen(now), False
        return _SETTLED_SECONDS if is_settled else _UNSETTLED_SECONDS

    async def _switch(self, wanted: bool | None) -> bool:
        """Returns whether it is as wanted. It takes no command while warming or cooling."""
        power, is_accepted = await self._power(), False
        if wanted is not None and power in (None, "off" if wanted else "on"):
            with suppress(PJLinkProjectorError):
                await self._link.power.set(Power.State.ON if wanted else Power.State.OFF)
                is_accepted = True
            power = await self._power()
        self.health = replace(self.health, power=power)
        if power is None and wanted is False:
            return is_accepted
        return wanted is None or power == ("on" if wanted else "off")

    async def _power(self) -> ProjectorState | None:
        """In standby some decline to say, and still take a command."""
        try:
            return _POWERS[await self._link.power.get()]
        except PJLinkMalfunctionError:
            self._inspect_at = -math.inf
        except PJLinkProjectorError:
            pass
        return None

    async def _inspect(self) -> None:
        """One with no lamp, or in standby, may decline to say. Lamp hours are not vital."""
        with suppress(PJLinkProjectorError, PJLinkProtocolError, PJLinkUnexpectedValueError):
            lamps = (await self._link.lamps.status())[:_MOST_LAMPS]
            if all(0 <= hours <= _MOST_LAMP_HOURS for hours, _ in lamps):
                self.health = replace(self.health, lamp_hours=[hours for hours, _ in lamps])
        with suppress(PJLinkProjectorError):
            try:
                parts = await self._link.errors.query()
            except PJLinkMalfunctionError:
                parts = {Errors.Category.OTHER: Errors.Level.ERROR}
            troubles = {
                p.value: _TROUBLES[level] for p, level in parts.items() if level in _TROUBLES
            }
            self.health = replace(self.health, troubles=troubles)

    def _faults_seen(self, now: float) -> list[Fault]:
        name, troubles, faults = self.health.name, self.health.troubles, []
        if failed := [part for part in troubles if troubles[part] == "error"]:
            faults.append(Fault("projector-error", ", ".join(failed), name))
        if worn := [part for part in troubles if troubles[part] == "warning"]:
            faults.append(Fault("projector-warning", ", ".join(worn), name))
        if now - self._obeyed_at > _STUCK_SECONDS:
            faults.append(Fault("projector-stuck", f"not {'on' if self._wanted else 'off'}", name))
        return faults

    def _fail(self, error: PJLinkError) -> float:
        """One lost answer is no fault: a projector's network often drops as it switches."""
        name, is_repeated, self._has_failed = self.health.name, self._has_failed, True
        self.health, self._inspect_at = replace(self.health, power=None), -math.inf
        if not is_repeated:
            return _UNSETTLED_SECONDS
        if isinstance(error, PJLinkAuthenticationError):
            self.faults = [Fault("projector-password", str(error), name)]
            return _REFUSED_SECONDS
        if isinstance(error, PJLinkConnectionError):
            self.faults = [Fault("projector-silent", str(error), name)]
        else:
            self.faults = [Fault("projector-garbled", str(error), name)]
        return _SETTLED_SECONDS
