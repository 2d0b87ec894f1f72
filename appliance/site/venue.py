"""The venue's own equipment, and where on the network it is."""

import re
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, Strict

from appliance.site.section import Section, readable_by

_LABEL = re.compile(r"[\w-]{1,63}", re.ASCII)
_INTERFACE = re.compile(r"[\w-]{1,15}(\.\d{1,4})?", re.ASCII)  # with its VLAN

EQUIPMENT_TABLES = ("pjlink", "tuio", "augmenta", "osc", "metrics")  # the venue service's
VENUE_TABLES = frozenset({"name", "hours", "panel", *EQUIPMENT_TABLES})  # play needs none of them
PJLINK_PORT, TUIO_PORT, AUGMENTA_PORT, OSC_PORT = 4352, 3333, 12000, 8000


def host_and_port(text: str, usual_port: int) -> tuple[str, int]:
    text = text.strip()
    with suppress(ValueError):
        return _ipv6(text), usual_port
    host, port = text, usual_port
    if match := re.fullmatch(r"(.*):([0-9]{1,5})", text):
        host, port = match[1], int(match[2])
    if not 0 < port < 65536:
        raise ValueError("a port is from 1 to 65535")
    with suppress(ValueError):
        return _host(host), port
    raise ValueError("not a host's name or IP address, with or without a port")


def _host(text: str) -> str:
    if text.startswith("[") and text.endswith("]"):
        return _ipv6(text[1:-1])
    labels = text.removesuffix(".").split(".")
    if all(label.isdigit() for label in labels):
        # Projectors' menus show 192.168.001.020, which the resolver would read as octal.
        return str(IPv4Address(".".join(str(int(label)) for label in labels)))
    if labels[-1].isdigit() or not all(map(_LABEL.fullmatch, labels)):
        raise ValueError(text)
    return text


def _ipv6(text: str) -> str:
    address = IPv6Address(text)
    if address.scope_id and not _INTERFACE.fullmatch(address.scope_id):
        raise ValueError(text)
    return str(address)


def _prom_file(path: Path) -> Path:
    if not (path.is_absolute() and path.suffix == ".prom" and str(path).isprintable()):
        raise ValueError("not a full path that ends in .prom")
    return path


class ProjectorPower(Section):
    address: Annotated[str, readable_by(lambda text: host_and_port(text, PJLINK_PORT))] = Field(
        description='the projector\'s name or IP address, as in "192.168.1.30"'
    )
    name: str | None = Field(
        default=None,
        pattern=r"^[A-Za-z0-9_-]{1,40}$",
        description='up to 40 letters, digits and hyphens, as in "north"',
    )
    projector: Annotated[int, Strict(), Field(ge=1)] | None = Field(
        default=None, description="which of the [[projectors]] tables it is, counted from 1"
    )

    @property
    def label(self) -> str:
        return self.name or self.address.strip()


class TuioSettings(Section):
    address: Annotated[str, readable_by(lambda text: host_and_port(text, TUIO_PORT))] = Field(
        description='the receiver\'s name or IP address, as in "192.168.1.20:3333"'
    )


class AugmentaSettings(Section):
    address: Annotated[str, readable_by(lambda text: host_and_port(text, AUGMENTA_PORT))] = Field(
        description='the receiver\'s name or IP address, as in "192.168.1.20:12000"'
    )


class OscSettings(Section):
    address: Annotated[str, readable_by(lambda text: host_and_port(text, OSC_PORT))] = Field(
        description='the desk\'s name or IP address, as in "192.168.1.21:8000"'
    )


class MetricsSettings(Section):
    file: Annotated[Path, AfterValidator(_prom_file)] = Field(
        default=Path("/var/lib/tagfloor-venue/tagfloor.prom"),
        description='a path as in "/var/lib/tagfloor-venue/tagfloor.prom", or leave it out',
    )
