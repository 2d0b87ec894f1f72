"""The display process: the newest scene, on every projector, at the screen's rate."""

from pathlib import Path

from appliance.display.motion import Motion
from appliance.display.projection import projections
from appliance.display.renderer import FloorRenderer
from appliance.display.screen import open_window, screen_frames
from appliance.link import Subscriber
from appliance.site import Site


def run_display(site: Site, socket: Path, window_size: tuple[int, int] | None) -> None:
    window = open_window(window_size)
    renderer, motion = FloorRenderer(site.field), Motion(site.display.delay)
    engine = Subscriber(socket, ["scene"])
    for now in screen_frames(window):
        if scene := engine.newest().get("scene"):
            motion.show(scene)
        size = window.get_framebuffer_size()
        renderer.draw(motion.sprites(now), now, projections(site, size), size[1])
