"""Which nodes the box trusts, and the ticket by which each proves it.

Every node has an authority of its own, whose key is thrown away after one signature. So nobody can
make a second certificate under it, and revoking a node is forgetting its authority.

Certificates are valid from 1970 to 9999, so no computer needs the right date. A Zenoh client also
trusts the public authorities, which is why the box's address must be a private one.
"""

import json
import os
import re
import socket
from collections.abc import Iterable
from datetime import UTC, datetime
from ipaddress import IPv4Address, IPv4Network
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from pydantic import Field, ValidationError, model_validator

from appliance.model.errors import UserError
from appliance.site.schema import MAX_SENSORS, NODE_NAME, NodeName
from appliance.site.section import Section
from appliance.storage.files.atomic import replace_file, replacing
from appliance.storage.files.folders import locked, nearest_existing
from appliance.storage.files.text import read_text

_MOST_BYTES = 1 << 20
_PRIVATE = ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "169.254.0.0/16", "127.0.0.0/8")
# Valid whatever the date, since a small computer has no battery for its clock.
_ALWAYS = datetime(1970, 1, 1, tzinfo=UTC), datetime(9999, 12, 31, tzinfo=UTC)

Port = Annotated[int, Field(ge=1, le=65535)]


class Identity(Section):
    certificate: str  # both in PEM
    key: str = Field(repr=False)

    @model_validator(mode="after")
    def _is_a_pair(self) -> "Identity":
        certificate, key = self.loaded()
        if certificate.public_key() != key.public_key():
            raise ValueError("the key is not the certificate's")
        return self

    def loaded(self) -> tuple[x509.Certificate, ec.EllipticCurvePrivateKey]:
        key = serialization.load_pem_private_key(self.key.encode(), None)
        if not isinstance(key, ec.EllipticCurvePrivateKey):
            raise ValueError("the key is of another kind")
        return x509.load_pem_x509_certificate(self.certificate.encode()), key


class Peer(Section):
    """Where the relay listens for a node, and the authority of whoever is at the other end."""

    address: IPv4Address
    port: Port
    authority: str

    @model_validator(mode="after")
    def _has_an_authority(self) -> "Peer":
        x509.load_pem_x509_certificate(self.authority.encode())
        return self

    @property
    def endpoint(self) -> str:
        return f"tls/{self.address}:{self.port}"


class Ticket(Section):
    node: NodeName
    format: Literal[1] = 1
    box: Peer
    identity: Identity


class Registry(Section):
    format: Literal[1] = 1
    authority: Identity  # the box's, which signs only the relay's certificate
    relay: Identity
    nodes: dict[NodeName, Peer]


_Stored = TypeVar("_Stored", Ticket, Registry)


def enrol(registry_file: Path, name: str, address: str, port: int, ticket_file: Path) -> bool:
    """Returns whether that ended an earlier ticket of this name."""
    if not re.fullmatch(NODE_NAME, name):
        raise UserError(f"{name!r} cannot name a node. Use up to 40 letters, digits, - and _.")
    if ticket_file.exists() and not ticket_file.is_file():
        raise UserError(f"{ticket_file} is not a file. Choose another --out.")
    own_address = _own_address(address)
    registry_file.parent.mkdir(parents=True, exist_ok=True)
    with locked(registry_file.parent):  # or it could bring back a node that was revoked meanwhile
        before = read_registry(registry_file)
        box = before.authority if before else _certified("tagfloor box")
        nodes = dict(before.nodes) if before else {}
        authority = _certified(f"authority of {name}")
        nodes[name] = Peer(address=own_address, port=port, authority=authority.certificate)
        if len(nodes) > MAX_SENSORS:
            raise UserError(f"{MAX_SENSORS} nodes are enrolled, the limit. Revoke one first.")
        relay = _certified("tagfloor relay", box, {one.address for one in nodes.values()})
        to_box = Peer(address=own_address, port=port, authority=box.certificate)
        ticket = Ticket(node=name, box=to_box, identity=_certified(name, authority))
        with replacing(ticket_file) as file:
            os.fchmod(file.fileno(), 0o600)
            file.write(_bytes(ticket))
        replace_file(registry_file, _bytes(Registry(authority=box, relay=relay, nodes=nodes)))
    return bool(before and name in before.nodes)


def revoke(registry_file: Path, name: str) -> None:
    with locked(nearest_existing(registry_file.parent)):
        registry = read_registry(registry_file)
        if not registry or name not in registry.nodes:
            known = ", ".join(registry.nodes if registry else ()) or "none"
            raise UserError(f"no node {name} is enrolled. Enrolled are: {known}.")
        del registry.nodes[name]
        replace_file(registry_file, _bytes(registry))


def join(ticket_file: Path, own_file: Path) -> Ticket:
    ticket = read_ticket(ticket_file)
    replace_file(own_file, _bytes(ticket))
    return ticket


def read_registry(path: Path) -> Registry | None:
    try:
        return _read(path, Registry, "Delete it, and enrol each node again.")
    except FileNotFoundError:
        return None


def read_ticket(path: Path) -> Ticket:
    return _read(path, Ticket, "Make a new one on the box, with `tagfloor node enrol`.")


def has_address(address: IPv4Address) -> bool:
    with socket.socket() as probe:
        try:
            probe.bind((str(address), 0))
        except OSError:
            return False
    return True


def _own_address(text: str) -> IPv4Address:
    try:
        address = IPv4Address(text.strip())
    except ValueError:
        raise UserError(f"{text} is not an IPv4 address, as in 192.168.1.10.") from None
    # Zenoh's nodes also trust the public authorities, and those certify no private address.
    if not any(address in IPv4Network(one) for one in _PRIVATE):
        raise UserError(f"{address} is not a private address. Give one such as 192.168.1.10.")
    if not has_address(address):
        raise UserError(f"{address} is not this computer's. Give the box's own address.")
    return address


def _read(path: Path, kind: type[_Stored], remedy: str) -> _Stored:
    try:
        document = json.loads(read_text(path, _MOST_BYTES))
        if (number := document["format"]) != 1:
            raise UserError(f"{path} is in format {number!r}. Upgrade tagfloor.")
        return kind.model_validate(document)
    except (ValueError, ValidationError, LookupError, TypeError, RecursionError):
        # The cause is left out, since it could quote a key.
        raise UserError(f"{path} is not a sound {kind.__name__.lower()}. {remedy}") from None


def _bytes(stored: Ticket | Registry) -> bytes:
    return stored.model_dump_json(indent=2).encode() + b"\n"


def _certified(
    name: str, authority: Identity | None = None, addresses: Iterable[IPv4Address] = ()
) -> Identity:
    """Without an authority, it is one."""
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    issuer, signing_key = subject, key
    if authority:
        parent, signing_key = authority.loaded()
        issuer = parent.subject
    draft = x509.CertificateBuilder(
        issuer, subject, key.public_key(), x509.random_serial_number(), *_ALWAYS
    ).add_extension(x509.BasicConstraints(ca=not authority, path_length=None), critical=True)
    if names := [x509.IPAddress(one) for one in addresses]:
        draft = draft.add_extension(x509.SubjectAlternativeName(names), critical=False)
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    certificate = draft.sign(signing_key, hashes.SHA256()).public_bytes(pem)
    return Identity(certificate=certificate.decode(), key=secret.decode())
