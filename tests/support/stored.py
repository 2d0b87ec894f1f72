"""Where the samples of each stored format are."""

from pathlib import Path

STORED = Path(__file__).parents[1] / "stored"
LOGS, EXPORT, MODELS = STORED / "game-log-1", STORED / "export-1", STORED / "activity-model-1"
