"""The display: its drawing, uncapped, full screen under Xvfb with llvmpipe; and its flash limit."""

import itertools
import json
import subprocess
import sys
import time
from contextlib import closing

import numpy as np

from appliance.display.screen import open_window
from appliance.model.modes import TAG_MODES
from appliance.site.schema import Projector
from tests.support.display import flicker
from tests.support.display.flashes import MOST_EDGE
from tests.support.display.footage import Footage, veiling
from tests.support.display.states import STATES, everything
from tests.support.display.studio import play, site_with
from tests.support.doubles.screen import x_server

FRAMES, WARM_FRAMES = 360, 90
HELD_OUT_SEEDS = (1000, 1001, 1002)
FILLING = (Projector(corners=((0, 6), (7, 6), (7, 0), (0, 0))),)


def speeds():
    """Frames a second, and processor time for each, of pictures 1/60 s apart."""
    window = open_window(None)
    times = np.arange(WARM_FRAMES + FRAMES) / 60
    crowd, idle = Footage(26, "several", HELD_OUT_SEEDS[0], 12), STATES["idle"]
    for what, drawn in (
        ("26 players, every effect on", play(window, everything, times, site_with(delay=0.1))),
        (
            "the same, stretched over the whole picture",
            play(window, everything, times, site_with(FILLING, delay=0.1)),
        ),
        ("a game of 26", (guard.limit(t) for t, guard in crowd.drawn(window, 4, 4 + times[-1]))),
        ("the idle floor", play(window, idle, times)),
    ):
        for frame, _ in enumerate(drawn):
            window.flip()
            window.dispatch_events()
            if frame == WARM_FRAMES - 1:
                start, used = time.monotonic(), time.process_time()
        yield what, FRAMES / (time.monotonic() - start), (time.process_time() - used) / FRAMES


def play_rows(window, seconds=10):
    for players in (8, 13, 26):
        games = []
        for seed, mode in enumerate(TAG_MODES, HELD_OUT_SEEDS[0]):
            footage = Footage(players, mode, seed, seconds)
            games.append(veiling(window, footage.drawn(window, 0, seconds)))
        shares, edges, frames = zip(*games, strict=True)
        what, each = f"{players} players, in each mode", ", ".join(f"{one:.2%}" for one in shares)
        yield f"{what}: shapes' pixels that the last pass changes by a tenth", each, "< 0.5 %"
        yield f"{what}: frames that it touches", ", ".join(f"{one:.0%}" for one in frames), ""
        yield f"{what}: its largest step inside a shape, of 255", str(max(edges)), f"<= {MOST_EDGE}"


def speed_rows():
    with x_server((1920, 1080)) as screen:
        command = [sys.executable, "-m", __name__]
        measured = json.loads(subprocess.check_output(command, env=screen.environment))
    for what, rate, used in measured:
        figures = f"{rate:.0f} ({1000 * used:.1f})"
        yield f"1080p, {what}: frames a second (processor ms each)", figures, ">= 60"


def flicker_rows():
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


def rows():
    yield from speed_rows()
    yield from flicker_rows()
    with closing(open_window((620, 535), headless=True)) as window:
        yield from play_rows(window)


if __name__ == "__main__":
    print(json.dumps(list(speeds())))
