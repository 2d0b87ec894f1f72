"""Role recognition and breakdowns, on seeds that nothing was tuned on; and their speed."""

import time
from typing import get_args

import numpy as np

from appliance.behaviour.breakdowns.episodes import find_breakdowns
from appliance.behaviour.breakdowns.live import LiveBreakdowns, load_breakdown_kernels
from appliance.behaviour.roles.counting import count_taggers
from appliance.behaviour.roles.learning import fit_to
from appliance.behaviour.roles.scoring import role_changes
from appliance.behaviour.roles.ticks import resample
from appliance.model.assessment import BreakdownKind
from appliance.training.games import Trouble, play_games
from appliance.training.pursuits import UNCHASED, pursuits
from appliance.training.styles import PAPER_LIKE, paper_like, varied_styles
from tests.support.roles import (
    WEIGHTS,
    demo_game,
    real_pursuit,
    scenes_of,
    scored,
    staged,
    sure_guesses,
    through_perception,
)
from tests.support.scenes import DATA

SEED = 1000
COUNTS = (3, 5, 8)


def itag_sized():
    return play_games([PAPER_LIKE] * 14, 3, 264.3, SEED).clips


def likeness_rows():
    clips = itag_sized()
    seconds = sum(clip.t[-1] for clip in clips) / sum(len(role_changes(c)[0]) for c in clips)
    yield "Paper-like play: seconds between tags", f"{seconds:.1f}", "the paper's 5.4"
    for what, settings, published in (
        ("paper", {}, 77.96),
        ("paper, boundary alone", {"cues": "boundary"}, 69.52),
        ("paper, intention alone", {"cues": "intention"}, 76.59),
        ("paper, above 0.5", {"threshold": 0.5}, 74.47),
        ("pairwise", {"model": "pairwise"}, 69.00),
    ):
        accuracy = scored(clips, **{"model": "paper"} | settings).confusion.accuracy
        yield f"Paper-like play: accuracy of {what}", f"{accuracy:.1%}", f"near {published} %"
    yield "Paper-like play: accuracy of temporal", f"{scored(clips).confusion.accuracy:.1%}", ""


def errors_row(what, clips, target="at most half", **settings):
    def wrong(**more):
        score = scored(clips, **settings | more)
        return f"{100 * score.wrong_when_settled:.1f} ({100 * score.wrong:.1f})"

    ours = f"{wrong()}; no proximity {wrong(proximity=False)}; smoothed {wrong(smooth=True)}"
    ours += f"; number inferred {wrong(taggers=None)}"
    return f"{what}: % wrong, settled (all)", ours, wrong(model="paper"), target


def error_rows():
    for n in COUNTS:
        games = play_games([paper_like(n)] * 10, n, 120, SEED).clips
        yield errors_row(f"{n}, paper-like", games)
        styles = varied_styles(30, SEED + n)
        yield errors_row(f"{n}, varied", play_games(styles, n, 60, SEED).clips)
        planners = [style._replace(plans=1.0) for style in styles]
        yield errors_row(f"{n}, planners", play_games(planners, n, 60, SEED).clips)
        yield errors_row(f"{n}, demo", [demo_game(n, 120, SEED + k) for k in range(3)])
        steered = [demo_game(n, 120, SEED + k, is_steered=True) for k in range(3)]
        yield errors_row(f"{n}, steered", steered)
        seen = [through_perception(clip.take(clip.t < 45), SEED) for clip in games[:2]]
        yield errors_row(f"{n}, through perception", seen)
    for n, taggers in ((2, 1), (20, 1), (8, 2)):
        target = {20: "<= 20", 8: "<= 17"}.get(n, "")
        clips = play_games([paper_like(n)] * 10, n, 60, SEED, taggers).clips
        yield errors_row(f"{n}, paper-like, {taggers} as tagger", clips, target, taggers=taggers)


def real_rows():
    for name in ("chases", "herding") if DATA else ():
        clips = real_pursuit(name)
        ours, paper = scored(clips, taggers=None), scored(clips, model="paper", smooth=False)
        yield (
            f"Real {name}: frames wrong, live",
            f"{ours.wrong:.1%}",
            f"{paper.wrong:.1%}",
            "no more",
        )
        sure = sure_guesses(clips, taggers=None)
        yield f"Real {name}: right above 0.9", f"{sure.mean():.1%} of {len(sure)}", ">= 80 %"
    if DATA:
        start = time.process_time()
        network = fit_to(clips[: len(clips) // 2], "herding")
        seconds = time.process_time() - start
        fitted, before = (scored(clips[len(clips) // 2 :], network=one) for one in (network, None))
        measured = f"{fitted.right:.1%}, in {seconds:.1f} CPU s"
        yield (
            "Real herding, fitted on half: frames right",
            measured,
            f"{before.right:.1%}",
            ">= 95 %",
        )


def count_rows():
    families = {"no chase": (0, [c for kind in UNCHASED for c in pursuits(kind, 10, 8, 60, SEED)])}
    for taggers in (1, 2, 3):
        styles = [paper_like(8)] * 10 + varied_styles(20, SEED)
        families[f"{taggers} among 8"] = taggers, play_games(styles, 8, 60, SEED, taggers).clips
    for what, (taggers, clips) in families.items():
        counts = np.concatenate([count_taggers(resample(c).ticks, False).taggers for c in clips])
        yield f"Number of taggers, {what}: frames right", f"{np.mean(counts == taggers):.1%}", ""


def breakdown_rows():
    troubles = [Trouble(kind, 20) for kind in get_args(BreakdownKind)]
    troubles.append(Trouble("left_out", 20, keeps_running=True))
    families = {
        "paper-like": lambda n, count: [paper_like(n)] * count,
        "varied": lambda n, count: varied_styles(count, SEED + n),
        "noisy planners": lambda n, count: [
            style._replace(plans=1.0, jitter=0.06) for style in varied_styles(count, SEED + 10 + n)
        ],
    }
    for family, styles in families.items():
        for trouble in troubles:
            cases = [list(staged(styles(n, 80), n, SEED, trouble)) for n in COUNTS]
            shares = [np.mean([trouble.kind in found for found in some]) for some in cases]
            every = [found for some in cases for found in some]
            yield (
                f"{trouble.kind}{', running on' * trouble.keeps_running}, {family}: in 15 s",
                f"{np.mean([trouble.kind in found for found in every]):.0%} of {len(every)} "
                f"({' / '.join(f'{share:.0%}' for share in shares)}); "
                f"as any kind {np.mean(list(map(bool, every))):.0%}",
                ">= 90 %",
            )
        yield false_row(family, [play_games(styles(n, 40), n, 180, SEED).clips for n in COUNTS])
    yield false_row("demo", [[demo_game(n, 600, SEED)] for n in COUNTS])
    yield false_row(
        "paper-like, 20 players", [play_games([paper_like(20)] * 20, 20, 120, SEED).clips]
    )


def false_row(family, games):
    """A figure for each list of games."""
    rates = (
        sum(len(find_breakdowns(clip, WEIGHTS)) for clip in clips)
        * 600
        / sum(clip.t[-1] for clip in clips)
        for clips in games
    )
    return f"Normal play, {family}: events in 10 min", " / ".join(f"{r:.1f}" for r in rates), "< 1"


def speed_rows():
    load_breakdown_kernels(WEIGHTS)
    watch, spent = LiveBreakdowns(WEIGHTS), []
    for scene in scenes_of(play_games([paper_like(20)], 20, 120, SEED).clips[0]):
        start = time.perf_counter()
        watch.step(scene, [], None)
        spent.append(1000 * (time.perf_counter() - start))
    median, worst = np.percentile(spent, [50, 99])
    yield "The watch, 20 players: ms a tick", f"{median:.3f}; {worst:.3f} at 99 %", "< 0.2"


def rows():
    for part in (likeness_rows, error_rows, real_rows, count_rows, breakdown_rows, speed_rows):
        yield from part()
