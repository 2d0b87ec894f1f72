"""Prints a package's copyright file. Run it with the Python of that package's environment."""

import re
import sys
from importlib.metadata import distributions
from pathlib import Path

_TEXT = re.compile(r"licen[cs]e|copying|notice|ofl", re.IGNORECASE)

print("This package bundles the Python packages below, each under its own licence.")
print("Their paths are under /usr/lib/tagfloor. A METADATA file credits any fonts and icons.")
for bundled in sorted(distributions(), key=lambda one: one.name.lower()):
    if bundled.name == "tagfloor":
        continue
    about, files = bundled.metadata, bundled.files
    stated = about.get("License-Expression") or about.get("License") or ""
    texts = [one for one in files if _TEXT.search(str(one)) and one.suffix not in (".py", ".pyc")]
    if not (stated or texts):
        sys.exit(f"{bundled.name} states no licence.")
    print(
        f"\n{'=' * 79}\n{bundled.name} {bundled.version}, by {about.get('Author') or 'its authors'}"
    )
    (metadata,) = (
        one for one in files if one.parent.suffix == ".dist-info" and one.name == "METADATA"
    )
    print(Path(metadata.locate()).relative_to(sys.prefix), stated, sep="\n")
    for text in texts:
        print(f"\n--- {text}\n\n{Path(text.locate()).read_text(errors='replace')}")
