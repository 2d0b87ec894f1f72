"""Where an installed box keeps its files."""

from pathlib import Path

INSTALLED_SITE = Path("/etc/tagfloor/site.toml")
INSTALLED_STATE = Path("/var/lib/tagfloor")
