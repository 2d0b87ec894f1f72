"""The live demo's window, with the floor's sounds and the staff's keys."""

from pathlib import Path

from appliance.display.keys import Keys
from appliance.display.screen import open_window, screen_frames
from appliance.display.sound.soundtrack import Soundtrack
from appliance.display.split_screen import SIZE, SplitScreen
from appliance.ipc.subscriber import Subscriber
from appliance.site.schema import Site


def show_in_window(site: Site, socket: Path) -> None:
    window, sound = open_window(SIZE), Soundtrack(owns_cards=False)
    sound.review(site.display)
    (keys := Keys(socket)).listen_to(window, closes_at_escape=True)
    screen, engine = SplitScreen(site, "simulation"), Subscriber(socket, ["scene", "view"])
    for now in screen_frames(window):
        keys.poll()
        messages = engine.newest()
        if scene := messages.get("scene"):
            screen.show_scene(scene)
            sound.follow(scene)
        if view := messages.get("view"):
            screen.show_view(view)
        screen.draw(now)
