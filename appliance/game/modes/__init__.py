"""The modes. `classic.Rules` is the interface, and the others change what differs."""

from importlib import import_module

from appliance.game.modes.classic import Rules
from appliance.settings.modes import MODES

RULES: dict[str, type[Rules]] = {name: import_module(f"{__name__}.{name}").Rules for name in MODES}
