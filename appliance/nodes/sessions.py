"""Zenoh's settings for both ends: mutual TLS alone, no scouting, and each node in its own keys."""

import base64
import json
from collections.abc import Iterable
from typing import Any

import zenoh

from appliance.nodes.enrolment import Identity, Registry, Ticket

ASK, REPORT, FRAME = "down/{}/ask", "up/{}/report", "up/{}/frame"  # by the node's name

_LEASE_MS = 2000
_LARGEST_MESSAGE = 8 << 20  # Zenoh itself drops anything larger, without a word


def open_node(ticket: Ticket) -> zenoh.Session:
    """Raises ZError unless the box answers and each accepts the other."""
    settings = _settings("connect", ticket.identity, ticket.box.authority)
    return _open(settings | {"mode": "client", "connect": {"endpoints": [ticket.box.endpoint]}})


def open_relay(registry: Registry, endpoints: Iterable[str]) -> zenoh.Session:
    authorities = "".join(node.authority for node in registry.nodes.values())
    settings = _settings("listen", registry.relay, authorities)
    listening = {"mode": "peer", "listen": {"endpoints": sorted(endpoints)}}
    return _open(settings | listening | {"access_control": _access(registry.nodes)})


def publisher(session: zenoh.Session, key: str, is_urgent: bool) -> zenoh.Publisher:
    """It drops what the link has no room for. Urgent messages overtake waiting frames."""
    return session.declare_publisher(
        key,
        express=True,
        congestion_control=zenoh.CongestionControl.DROP,
        priority=zenoh.Priority.REAL_TIME if is_urgent else zenoh.Priority.DATA,
    )


def _open(settings: dict[str, Any]) -> zenoh.Session:
    return zenoh.open(zenoh.Config.from_json5(json.dumps(settings)))


def _settings(role: str, identity: Identity, authorities: str) -> dict[str, Any]:
    files = {
        "root_ca_certificate": authorities,
        f"{role}_certificate": identity.certificate,
        f"{role}_private_key": identity.key,
    }
    tls = {f"{key}_base64": base64.b64encode(pem.encode()).decode() for key, pem in files.items()}
    return {
        "scouting": {"multicast": {"enabled": False}, "gossip": {"enabled": False}, "delay": 0},
        "listen": {"endpoints": []},
        "transport": {
            "shared_memory": {"enabled": False},
            "unicast": {"open_timeout": _LEASE_MS, "accept_timeout": _LEASE_MS},
            "link": {
                "protocols": ["tls"],
                "tls": {"enable_mtls": True, **tls},
                "tx": {"lease": _LEASE_MS, "queue": {"size": {"data": 16}}},  # for a whole frame
                "rx": {"max_message_size": _LARGEST_MESSAGE},
            },
        },
    }


def _access(names: Iterable[str]) -> dict[str, Any]:
    """A node may write its own `up` keys and read its own `down` keys, and nothing else."""
    rules, subjects, policies = [], [], []
    for name in names:
        allowed = [
            ("ingress", "put", f"up/{name}/*"),
            ("egress", "declare_subscriber", f"up/{name}/*"),
            ("ingress", "declare_subscriber", f"down/{name}/*"),
            ("egress", "put", f"down/{name}/*"),
        ]
        own = [
            {"id": f"{flow} {message} {key}", "permission": "allow"}
            | {"flows": [flow], "messages": [message], "key_exprs": [key]}
            for flow, message, key in allowed
        ]
        rules += own
        subjects.append({"id": name, "cert_common_names": [name]})
        policies.append({"rules": [rule["id"] for rule in own], "subjects": [name]})
    denying = {"enabled": True, "default_permission": "deny"}
    return denying | {"rules": rules, "subjects": subjects, "policies": policies}
