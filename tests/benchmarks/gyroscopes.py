"""Undoing forced identity swaps with simulated gyroscopes, beside the tag paper's rule."""

import itertools
from time import thread_time

import numba
import numpy as np
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

from appliance.perception.gyro.corrector import IdentityCorrector
from appliance.simulation.paths import Followers
from appliance.system.clock import TICK_SECONDS
from tests.support.gyroscopes import Wear
from tests.support.scenes import DATA, basketball_stages
from tests.support.worn import PATIENCE, SWAP_EVERY, Filmed, Game, Score, corrected, filmed_tag

SEEDS = range(9000, 9008)  # the corrector was tuned on seeds under 8000
SECONDS = 600.0
MOST_WRONG = 1.0  # an hour

OTHER_WEAR = {
    "resultant length 0.5": Wear(resultant=0.5),
    "resultant length 0.8": Wear(resultant=0.8),
    "errors correlated over 3 s": Wear(correlation=3.0),
}


def rows():
    films = [filmed_tag(8, seed, SECONDS) for seed in SEEDS]
    games = [Game(film, seed) for seed, film in enumerate(3 * films, SEEDS.start)]
    ours = _score(games)
    undone = f"{ours.undone:.1%} of {len(ours.delays)}"
    wrong = f"{ours.wrong_an_hour:.2f} ({ours.wrong} in {ours.hours:.1f} h)"
    table = [
        (f"Forced swaps undone within {PATIENCE:.0f} s, 8 simulated players", undone, ">= 95 %"),
        ("Forced swaps undone in the end", f"{np.isfinite(ours.delays).mean():.1%}", ">= 95 %"),
        ("Wrong swaps an hour", wrong, "< 1"),
    ]
    seen = [_as_the_paper_sees(game) for game in games]
    rules = [("the paper's rule", [0.0], ">= 2 x"), ("that rule, smoothed", [1.0, 2.0, 4.0], "")]
    for name, smoothings, target in rules:
        paper = _best_paper_rule(games, seen, smoothings, max(ours.wrong_an_hour, MOST_WRONG))
        # A swap that is never undone has no time, so the rule's may be known only as a bound.
        ratio = min(paper.median, SWAP_EVERY) / ours.median
        bound = "over " if paper.median > SWAP_EVERY else ""
        measured = f"{ours.median:.1f} s, {bound}{ratio:.1f} x as fast (it: {_summary(paper)})"
        table.append((f"Median time to correct, beside {name}", measured, target))
    for name, wear in OTHER_WEAR.items():
        others = (Game(film, seed, wear) for seed, film in zip(SEEDS, films, strict=True))
        table.append((f"Swaps with {name}", _summary(_score(others)), ""))
    others = (_wandering(film, seed) for seed, film in zip(SEEDS, films, strict=True))
    table.append(("Swaps with chests that wander at a walk", _summary(_score(others)), ""))
    others = (Game(film, seed, sensors=4) for seed, film in zip(SEEDS, films, strict=True))
    table.append(("Swaps with sensors on four of eight", _summary(_score(others)), ""))
    if DATA:
        others = (Game(film, seed) for seed, film in enumerate(_basketball(), SEEDS.start))
        table.append(("Swaps on real paths, simulated headings", _summary(_score(others)), ""))
    return [*table, ("Correcting 20 tracks with 15 sensors, CPU a tick", _cost(), "< 0.5 ms")]


def _score(games):
    score = Score()
    for game in games:
        score.add(game, corrected(game))
    return score


def _summary(score):
    wrong = f"{score.wrong} wrong in {score.hours:.1f} h"
    median = f"median {score.median:.1f} s" if score.median < np.inf else "most never"
    return f"{score.undone:.1%} undone, {median}, {wrong}"


def _wandering(film, seed):
    """Smooth twists that leave 0.65 at a run, and almost no link to travel at a slow walk."""
    people = film.people.copy()
    twists = gaussian_filter1d(np.random.default_rng(seed).normal(size=people.shape), 10, axis=0)
    speeds = gaussian_filter1d(np.linalg.norm(people["velocity"], axis=2), 6, axis=0)
    people["facing"] += twists / twists.std() * np.interp(speeds, (0.5, 2.0), (2.0, 0.88))
    return Game(Filmed(people), seed, Wear(resultant=1.0))


def _basketball():
    """The clips are short, so each is played back and forth."""
    for stage in basketball_stages(slice(None)):
        positions = Filmed.of(stage.crowd, stage.seconds).people["position"]
        times = np.arange(0, SECONDS / 2 + 1, TICK_SECONDS)
        looped = np.pad(positions, ((0, len(times)), (0, 0), (0, 0)), "reflect")[: len(times)]
        paths = [np.column_stack((times, path)) for path in looped.swapaxes(0, 1)]
        yield Filmed.of(Followers(paths, stage.seed), SECONDS / 2)


def _cost():
    corrector, seconds = IdentityCorrector(), []
    for tick in Game(filmed_tag(20, SEEDS.start, 150.0), SEEDS.start, sensors=15).ticks():
        started = thread_time()
        corrector.update(*tick)
        seconds.append(thread_time() - started)
    ms = 1000 * np.array(seconds[len(seconds) // 2 :])
    return f"{ms.mean():.2f} ms mean, {np.percentile(ms, 99):.2f} ms at 99 %"


def _as_the_paper_sees(game):
    """Cosines between each sensor and each track, and the tracks' speeds.

    The rule is told who wears what, and the offsets, which the product has to find for itself.
    """
    worn, latest = np.zeros(game.bodies.shape, complex), np.zeros(game.bodies.shape[1])
    for tick, samples in enumerate(game.samples):
        for sample in samples:
            latest[sample.sensor] = sample.heading
        worn[tick] = np.exp(1j * latest)
    errors = np.exp(1j * game.film.people["facing"]) / worn
    offsets = uniform_filter1d(errors, round(120 / TICK_SECONDS), axis=0)
    velocities = game.velocities @ (1, 1j)
    angles = np.angle(worn * offsets)[:, :, None] - np.angle(velocities)[:, None]
    return np.cos(angles).astype(np.float32), np.abs(velocities)


def _best_paper_rule(games, seen, smoothings, most_wrong):
    """The quickest setting that is wrong no more often, chosen on the games it is scored on."""
    scores = []
    limits = np.cos(np.radians([(50, 50), (70, 70), (90, 90), (70, 45), (90, 60), (60, 80)]))
    for smoothing, limit, speed in itertools.product(smoothings, limits, (0.0, 0.7)):
        for frames in (3, 5, 7, 10, 14, 18, 23, 30, 37, 45, 60, 80, 120):
            score, settings = Score(), (smoothing, *limit, speed, frames)
            for game, (cosines, speeds) in zip(games, seen, strict=True):
                score.add(game, _paper_rule(game.bodies, cosines, speeds, *settings), afresh=True)
                if score.wrong > most_wrong * len(games) * SECONDS / 3600:
                    break
            if score.wrong_an_hour <= most_wrong:
                scores.append(score)
                break
    return min(scores, key=lambda score: (score.median, -score.undone))


@numba.njit
def _paper_rule(bodies, cosines, speeds, smoothing, misfit, good_fit, least_speed, frames):
    """Section 5.3: swap two tracks that disagree with their sensors, and agree once swapped.

    It cannot untangle three, so it is put right before each forced swap, and one miss costs one.
    """
    count = speeds.shape[1]
    sensors, lasted = np.arange(count), np.zeros((count, count))
    fit, exchanges = np.zeros((count, count)), []
    gain = TICK_SECONDS / (TICK_SECONDS + smoothing)
    for tick in range(1, len(speeds)):
        if (bodies[tick] != bodies[tick - 1]).any():
            sensors[:] = bodies[tick - 1]
        for track in range(count):
            for sensor in range(count * (speeds[tick, track] >= least_speed)):
                fit[sensor, track] += gain * (cosines[tick, sensor, track] - fit[sensor, track])
        for one in range(count):
            for other in range(one):
                mine, theirs = sensors[one], sensors[other]
                disagree = max(fit[mine, one], fit[theirs, other]) < misfit
                is_crossed = disagree and min(fit[mine, other], fit[theirs, one]) > good_fit
                lasted[one, other] = lasted[one, other] + 1 if is_crossed else 0
                if lasted[one, other] > frames:
                    sensors[one], sensors[other], lasted[one, other] = theirs, mine, 0
                    exchanges.append((tick, one, other))
    return exchanges
