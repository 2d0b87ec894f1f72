"""Imports every module. `make test-lowest` runs it with the oldest libraries that are allowed."""

from importlib import import_module
from pathlib import Path

for package in ("appliance", "native"):
    for path in sorted(Path(package).rglob("[!_]*.py")):
        import_module(".".join(path.with_suffix("").parts))
import_module("tagfloor")
print("Every module imports.")
