"""What `tagfloor roles` prints. It needs no extra."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from appliance.analysis.text import percent
from appliance.behaviour.roles.offline import Method
from appliance.behaviour.roles.scoring import REACTION_SECONDS, Score, Scorer, total
from appliance.model.clips import Clip
from native.arrays import Flags, Floats


def role_figures(method: Method, guesses: Sequence[tuple[Clip, Floats, Flags]]) -> dict[str, Any]:
    sessions, scores = [], []
    for clip, _, guess in guesses:
        shares = np.bincount(clip.player, guess) / np.maximum(np.bincount(clip.player), 1)
        session = {
            "session": clip.name,
            "frames": len(clip.times),
            "guessed_tagger": dict(zip(clip.ids, shares.round(4).tolist(), strict=True)),
        }
        if clip.role is not None:
            scores.append(Scorer(clip).score(guess))
            session |= _scored(scores[-1])
        sessions.append(session)
    return {
        "model": method.model,
        "causal": not method.looks_ahead,
        "threshold": method.cut,
        "simulated_sessions": sum(clip.source == "simulation" for clip, _, _ in guesses),
        "frames": sum(len(clip.times) for clip, _, _ in guesses),
        "rows": sum(len(clip.t) for clip, _, _ in guesses),
        **(_scored(total(scores)) if scores else {}),
        "sessions": sessions,
    }


def _scored(score: Score) -> dict[str, Any]:
    confusion = score.confusion
    return {
        "accuracy": confusion.accuracy,
        "tagger": confusion.tagger,
        "runner": confusion.runner,
        "confusion": confusion._asdict(),
        "baselines": score.baselines,
        "wrong_frames": score.wrong,
        "wrong_settled_frames": score.wrong_when_settled,
    }


def role_text(figures: dict[str, Any]) -> str:
    sessions = figures["sessions"]
    name = figures["model"] + " (a reconstruction)" * (figures["model"] == "pairwise")
    timing = "causal" if figures["causal"] else "looking ahead"
    rule = "" if figures["threshold"] is None else f", taggers above {figures['threshold']:g}"
    heading = (
        f"Model {name}, {timing}{rule}: {figures['frames']} frames in {len(sessions)} "
        f"session{'s' * (len(sessions) > 1)}"
    )
    if simulated := figures["simulated_sessions"]:
        heading += ", simulated" if simulated == len(sessions) else f", {simulated} simulated"
    body = _score_lines(figures) if "accuracy" in figures else _share_lines(sessions)
    return "\n".join([heading, "", *body]).replace("\N{NO-BREAK SPACE}", " ")


def _score_lines(figures: dict[str, Any]) -> list[str]:
    table, counts, baselines = "{:16}{:>12}{:>12}", figures["confusion"], figures["baselines"]
    roles = ("tagger", "runner")
    return [
        table.format("Accuracy", percent(figures["accuracy"], 2), "").rstrip(),
        "",
        table.format("", "precision", "recall"),
        *(table.format(r.title(), *(percent(n, 2) for n in figures[r].values())) for r in roles),
        "",
        table.format("", "is tagger", "is runner"),
        *(
            table.format(f"Guessed {guess}", *(counts[f"{role}_as_{guess}"] for role in roles))
            for guess in roles
        ),
        "",
        f"Baselines: {percent(baselines['random'], 2)} for a tagger drawn at random, "
        f"{percent(baselines['all_runners'], 2)} for all runners,",
        f"and {percent(baselines['all_taggers'], 2)} for all taggers.",
        f"Wrong tagger: {percent(figures['wrong_frames'], 2)} of frames, and "
        f"{percent(figures['wrong_settled_frames'], 2)} outside the {REACTION_SECONDS} s after "
        "each tag.",
    ]


def _share_lines(sessions: list[dict[str, Any]]) -> list[str]:
    lines = ["There are no roles to score against. How much of their time each is the tagger:"]
    for session in sessions:
        shares = (f"{player}: {percent(n, 0)}" for player, n in session["guessed_tagger"].items())
        line = f"{session['session']}  {', '.join(shares)}"
        lines.append("  " + "".join(c if c.isprintable() else " " for c in line).strip())
    return lines
