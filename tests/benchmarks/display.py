"""The display: its drawing, uncapped, full screen under Xvfb with llvmpipe; and its flash limit."""

import itertools
import json
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace

import numpy as np

from appliance.display.gl.flash_guard import FlashGuard
from appliance.display.gl.projection import projections
from appliance.display.screen import grab, open_window
from appliance.site.schema import REFERENCE_SITE, Projector
from tests.support.display import flicker
from tests.support.display.states import STATES, everything
from tests.support.display.studio import luminance, play, site_with
from tests.support.doubles.screen import x_server
from tests.support.scenes import SelfRefereed

FRAMES, WARM_FRAMES = 360, 90
HELD_OUT_SEEDS = (1000, 1001, 1002)
FILLING = (Projector(corners=((0, 6), (7, 6), (7, 0), (0, 0))),)


def game(players, seed, seconds):
    crowd, scenes = SelfRefereed(REFERENCE_SITE, players, seed), []
    for tick in range(20 * seconds + 1):
        crowd.at(tick * 0.0501)
        scenes.append(crowd.game.scene)
    return lambda t: replace(scenes[round(20 * t)], t=t)


def speeds():
    """Frames a second, and processor time for each, of pictures 1/60 s apart."""
    window = open_window(None)
    for what, script, projectors in (
        ("20 players, every effect on", everything, ()),
        ("the same, stretched over the whole picture", everything, FILLING),
        ("a game of 20", game(20, HELD_OUT_SEEDS[0], 8), ()),
        ("the idle floor", STATES["idle"], ()),
    ):
        times = np.arange(WARM_FRAMES + FRAMES) / 60
        for frame, _ in enumerate(play(window, script, times, site_with(projectors, delay=0.1))):
            window.flip()
            window.dispatch_events()
            if frame == WARM_FRAMES - 1:
                start, used = time.monotonic(), time.process_time()
        yield what, FRAMES / (time.monotonic() - start), (time.process_time() - used) / FRAMES


def dimmed_shares(window, script):
    """Of the tagger's bright pixels and of all others, those that the limit dims."""
    size = window.get_framebuffer_size()
    guard, counts = FlashGuard(size, projections(REFERENCE_SITE, size)), np.zeros((2, 2))
    for frame, now in enumerate(play(window, script, np.arange(180, 600) / 60, is_guarded=False)):
        wanted = None if frame % 10 else grab(window)
        guard.limit(now)
        if wanted is not None:
            level = luminance(wanted)
            is_dimmed = level - luminance(grab(window)) > 0.05
            is_tagger = (wanted[..., 2] > 250) & (wanted[..., 0] < 100)
            for row, part in enumerate((is_tagger, ~is_tagger & (level > 0.05))):
                counts[row] += is_dimmed[part].sum(), part.sum()
    return counts[:, 0] / counts[:, 1]


def rows():
    with x_server((1920, 1080)) as screen:
        command = [sys.executable, "-m", __name__]
        measured = json.loads(subprocess.check_output(command, env=screen.environment))
    for what, rate, used in measured:
        figures = f"{rate:.0f} ({1000 * used:.1f})"
        yield f"1080p, {what}: frames a second (processor ms each)", figures, ">= 60"

    with closing(open_window(flicker.SIZE, headless=True)) as window:
        paces = zip((1, 2, 3), HELD_OUT_SEEDS, strict=True)
        runs = list(itertools.product(flicker.FLICKERS.values(), paces))
        on, off = (
            [flicker.watch(window, script(*pace), 4, is_guarded) for script, pace in runs]
            for is_guarded in (True, False)
        )
    areas = [f"{max(run.worst_area for run in side):.0%}" for side in (on, off)]
    yield "Flickering scenes: most of a 20 cm patch over 3 flashes a second", *areas, "<= 25 %"
    yield "Flickering scenes: saturated red pixels", str(sum(run.red_pixels for run in on)), "0"

    with closing(open_window((1260, 1080), headless=True)) as window:
        for players in (8, 20):
            games = (game(players, seed, 10) for seed in HELD_OUT_SEEDS)
            tagger, rest = np.mean([dimmed_shares(window, one) for one in games], axis=0)
            shares = f"{tagger:.1%}, and {rest:.1%}"
            yield f"{players} players: dimmed by the limit, of the tagger and the rest", shares, ""


if __name__ == "__main__":
    print(json.dumps(list(speeds())))
