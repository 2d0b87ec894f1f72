"""Where the samples of each stored format are."""

import json
from pathlib import Path
from string import Template

from appliance.nodes.enrolment import _certified

STORED = Path(__file__).parents[1] / "stored"
LOGS, EXPORT, MODELS = STORED / "game-log-1", STORED / "export-1", STORED / "activity-model-1"


def with_a_key(name):
    """No private key is kept in the repository, so these samples get a new one."""
    texts = {part: json.dumps(pem)[1:-1] for part, pem in _certified("sample")}
    return Template((STORED / name).read_text()).substitute(texts).encode()
