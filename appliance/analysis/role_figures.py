"""The work of `tagfloor roles` and `fit-roles`, and what `roles` prints. It needs no extra."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mode
from typing import Any

import numpy as np

from appliance.analysis.text import percent
from appliance.behaviour.roles.learning import fit_to
from appliance.behaviour.roles.offline import Method, recognise
from appliance.behaviour.roles.preparing import Prepared, prepare
from appliance.behaviour.roles.scoring import REACTION_SECONDS, Score, Scorer, total, usual_taggers
from appliance.behaviour.roles.ticks import resample
from appliance.model.clips import TAGGER, Clip
from appliance.storage.models.roles import RoleModel, load_role_model
from native.arrays import Flags, Floats

_DRAWS, _FEWEST_SESSIONS = 1000, 3


def role_method(model: str, using: RoleModel | str | Path | None, **settings: Any) -> Method:
    """A fitted model expects as many taggers as its own tracks had."""
    if using is not None:
        fitted = using if isinstance(using, RoleModel) else load_role_model(Path(using))
        if settings.get("taggers") is None:
            settings["taggers"] = fitted.taggers
        settings["network"] = fitted.network
    return Method.checked(model, **settings)


def guess_roles(games: Sequence[Prepared], method: Method) -> Iterator[tuple[Clip, Floats, Flags]]:
    for clip, bounds, _ in games:
        yield clip, *recognise(resample(clip), method, bounds)


def fit_role_model(clips: Sequence[Clip], source: str) -> RoleModel:
    clips = [game.clip for game in prepare(clips, source, None, False)]
    network = fit_to(clips, source)
    tagged = (one for one in clips if one.role is not None and TAGGER in one.role)
    return RoleModel(network, mode(map(usual_taggers, tagged)))


def intervals(scores: Sequence[Score]) -> dict[str, list[float]] | None:
    """At 95 %, by drawing whole sessions again, since one session's frames are not independent."""
    parts = {
        "right_frames": lambda one: (one.frames - one.wrong_frames, one.frames),
        "accuracy": lambda one: (one.confusion[0] + one.confusion[3], sum(one.confusion)),
    }
    scores = [one for one in scores if one.frames]
    if len(scores) < _FEWEST_SESSIONS:
        return None
    rng, found = np.random.default_rng(0), {}
    for name, part in parts.items():
        counts = np.array([*map(part, scores)])
        sums = (counts[rng.integers(len(counts), size=len(counts))].sum(0) for _ in range(_DRAWS))
        found[name] = np.quantile([right / of for right, of in sums], [0.025, 0.975]).tolist()
    return found


def role_figures(method: Method, guesses: Sequence[tuple[Clip, Floats, Flags]]) -> dict[str, Any]:
    sessions, scores = [], []
    for clip, _, guess in guesses:
        shares = [float(guess[rows].mean()) if len(rows) else 0.0 for rows in clip.player_rows]
        session = {
            "session": clip.name,
            "frames": len(clip.times),
            "taggers": int(
                np.bincount(np.bincount(clip.frame[guess], minlength=len(clip.times))).argmax()
            ),
            "guessed_tagger": dict(zip(clip.ids, np.round(shares, 4).tolist(), strict=True)),
        }
        if clip.role is not None:
            scores.append(Scorer(clip).score(guess))
            session |= scores[-1].figures()
        sessions.append(session)
    return {
        "model": method.model,
        "causal": not method.looks_ahead,
        "threshold": method.cut,
        "simulated_sessions": sum(clip.source == "simulation" for clip, _, _ in guesses),
        "frames": sum(len(clip.times) for clip, _, _ in guesses),
        "rows": sum(len(clip.t) for clip, _, _ in guesses),
        **(total(scores).figures() | {"intervals": intervals(scores)} if scores else {}),
        "sessions": sessions,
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
    counts = Counter(session["taggers"] for session in sessions).most_common()
    usual = ", ".join(f"{taggers} in {count}" for taggers, count in counts)
    body.append(f"Usual number of taggers guessed: {usual} of {len(sessions)} sessions.")
    return "\n".join([heading, "", *body]).replace("\N{NO-BREAK SPACE}", " ")


def _score_lines(figures: dict[str, Any]) -> list[str]:
    table, counts, baselines = "{:16}{:>12}{:>12}", figures["confusion"], figures["baselines"]
    roles = ("tagger", "runner")
    spans = {
        name: f" (95 % interval over sessions: {percent(low)} to {percent(high)})"
        for name, (low, high) in (figures["intervals"] or {}).items()
    }
    scored = figures["scored_frames"]
    frames = "frames" if scored == figures["frames"] else f"the frames with roles ({scored})"
    return [
        f"Right tagger in {percent(figures['right_frames'])} of {frames}"
        f"{spans.get('right_frames', '')}. Chance is {percent(figures['right_frames_by_chance'])}.",
        "",
        table.format(
            "Accuracy", percent(figures["accuracy"], 2), spans.get("accuracy", "")
        ).rstrip(),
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
