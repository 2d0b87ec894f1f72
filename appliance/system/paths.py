"""Where an installed box keeps its files."""

from pathlib import Path

INSTALLED_SITE = Path("/etc/tagfloor/site.toml")
INSTALLED_STATE = Path("/var/lib/tagfloor")
INSTALLED_REGISTRY = Path("/var/lib/tagfloor-relay/nodes.json")
INSTALLED_PAIRINGS = Path("/var/lib/tagfloor-panel")
INSTALLED_TICKET = Path("/var/lib/tagfloor-node/ticket.json")  # only a node has one
