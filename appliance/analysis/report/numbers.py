"""A report's numbers as plain tables, in metres, seconds and shares from 0 to 1."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from appliance.analysis.report.evaluation import COMPARED, METHODS, OFFSETS, RoleEvaluation
from appliance.analysis.report.movement import Movement
from appliance.analysis.report.play import GameSummary
from appliance.behaviour.roles.scoring import Score
from appliance.model.clips import ROLES, RUNNER, TAGGER
from appliance.storage.files.atomic import replace_file, replace_json
from appliance.storage.files.csv_table import text_cell

Tables = dict[str, list[dict[str, Any]]]


def play_tables(plays: Sequence[GameSummary]) -> Tables:
    return {
        name: [
            {"session": play.name, **one._asdict()} for play in plays for one in getattr(play, name)
        ]
        for name in ("players", "tags", "breakdowns", "activities")
    }


def movement_tables(movement: Movement) -> Tables:
    names = "speed", "to_all", "to_nearest", "direction"
    each = [(name, getattr(movement, name), role) for name in names for role in (TAGGER, RUNNER)]
    return {
        "movement": [
            {"measure": name, "role": ROLES[role], "mean": histogram.mean(role)}
            for name, histogram, role in each
            if name != "direction"
        ],
        "histograms": [
            {"measure": name, "role": ROLES[role], "from": round(edge, 6), "share": share}
            for name, histogram, role in each
            for edge, share in zip(
                histogram.edges.tolist(), histogram.shares(role).tolist(), strict=False
            )
            if share
        ],
    }


def evaluation_tables(evaluation: RoleEvaluation) -> Tables:
    sweeps = [key for key in evaluation.scores if isinstance(key, tuple)]
    return {
        "models": [{"model": name, **_scores(evaluation.total(name))} for name in METHODS],
        "sessions": [
            {"session": session, "model": name, **_scores(score)}
            for name in COMPARED
            for session, score in zip(evaluation.sessions, evaluation.scores[name], strict=True)
        ],
        "sweeps": [
            {"setting": f"threshold of {a}" if a in COMPARED else a, "value": b}
            | _scores(evaluation.total((a, b)))
            for a, b in sweeps
        ],
        "around_tag": [
            {"model": name, "seconds": round(t, 2), "new_tagger": new, "former_tagger": former}
            for name in COMPARED
            for t, new, former in np.vstack([OFFSETS, evaluation.around_tag(name)]).T.tolist()
            if np.isfinite(new + former)
        ],
    }


def _scores(score: Score) -> dict[str, Any]:
    """What `roles --json` gives, with one value in each column."""
    columns: dict[str, Any] = {}
    for name, value in score.figures().items():
        if isinstance(value, dict):
            columns |= {f"{name}_{part}": inner for part, inner in value.items()}
        else:
            columns[name] = value
    return columns


def save_numbers(path: Path, tables: Tables) -> None:
    """As JSON, or as CSV with a row for each cell."""
    if path.suffix.lower() == ".json":
        replace_json(path, tables)
        return
    lines = (
        f"{name},{number},{column},{_cell(value)}\n"
        for name, rows in tables.items()
        for number, row in enumerate(rows, 1)
        for column, value in row.items()
    )
    replace_file(path, f"table,row,column,value\n{''.join(lines)}".encode())


def _cell(value: object) -> str:
    return text_cell(value) if isinstance(value, str) else "" if value is None else str(value)
