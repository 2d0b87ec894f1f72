"""The display's drawing, uncapped, full screen under Xvfb with llvmpipe."""

import subprocess
import sys
import time

from appliance.display.motion import Motion
from appliance.display.projection import projections
from appliance.display.renderer import FloorRenderer
from appliance.display.screen import open_window
from appliance.site import REFERENCE_SITE
from tests.doubles.screen import x_server
from tests.scenes import SelfRefereed

SECONDS = 8


def frames_a_second():
    crowd, scenes = SelfRefereed(REFERENCE_SITE, 20, 1000), []
    for tick in range(20 * SECONDS + 1):
        crowd.at(tick * 0.0501)
        scenes.append(crowd.game.scene)
    window = open_window(None)
    renderer, motion = FloorRenderer(REFERENCE_SITE.field), Motion(0.1)
    size, frames, shown, start = window.get_framebuffer_size(), 0, None, time.monotonic()
    while (now := time.monotonic() - start) < SECONDS:
        if scenes[int(now * 20)] is not shown:
            motion.show(shown := scenes[int(now * 20)])
        window.clear()
        renderer.draw(motion.sprites(now), now, projections(REFERENCE_SITE, size), size[1])
        window.flip()
        window.dispatch_events()
        frames += 1
    return frames / SECONDS


def rows():
    with x_server((1920, 1080)) as screen:
        command = [sys.executable, "-m", __name__]
        rate = subprocess.check_output(command, env=screen.environment, text=True)
    yield "Display, 1080p, 20 players: frames a second", rate.strip(), ">= 120"


if __name__ == "__main__":
    print(round(frames_a_second()))
