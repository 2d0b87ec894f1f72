"""Where the panel listens, and how phones pair with it."""

from ipaddress import ip_address
from typing import Annotated

from pydantic import AfterValidator, Field, Strict

from appliance.site.section import Flag, Number, Section
from appliance.site.venue import host_and_port

PANEL_PORT = 8080


def _address(text: str) -> str:
    try:
        address = str(ip_address(host_and_port(text, PANEL_PORT)[0] if _is_bare(text) else ""))
    except ValueError:
        raise ValueError("not an IP address alone") from None
    if address == "::":
        raise ValueError("a pairing link would not know which IPv6 address to name")
    return address


def _host(text: str) -> str:
    if not _is_bare(text):
        raise ValueError("the port has a key of its own")
    return host_and_port(text, PANEL_PORT)[0].lower().removesuffix(".")


def _is_bare(text: str) -> bool:
    """Whether it has no port."""
    return host_and_port(text, 1) != host_and_port(text, 2)


class PanelSettings(Section):
    port: Annotated[int, Strict()] = Field(
        default=PANEL_PORT, ge=1024, le=65535, description="from 1024 to 65535, as in 8080"
    )
    listen: Annotated[str, AfterValidator(_address)] = Field(
        default="0.0.0.0",
        description='one of the box\'s IP addresses, as in "192.168.1.10", or leave it out',
    )
    host: Annotated[str, AfterValidator(_host)] | None = Field(
        default=None,
        description='the box\'s name or IP address for phones, as in "floor.school.example"',
    )
    pairing_days: Number = Field(default=180, ge=0.01, le=400, description="days, as in 180")
    floor_pairing: Flag = Field(default=True, description="true or false")
