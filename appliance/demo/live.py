"""The demo in real time: engine, simulated sensors and a window, each in its own process."""

import select
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from appliance.clock import MonotonicClock
from appliance.demo.playground import Playground, commissioned_tracker
from appliance.demo.split_screen import SIZE, SplitScreen
from appliance.devices.child import Child
from appliance.devices.mailbox import Address, Sender
from appliance.devices.shared_frames import SharedFrames
from appliance.display.screen import open_window, screen_frames
from appliance.errors import UserError
from appliance.link import Subscriber
from appliance.runtime.service import Service
from appliance.site import Site

_TOO_LATE_SECONDS = 0.05


def live_demo(playground: Playground, seconds: float) -> dict[str, Any]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="tagfloor-")))
        service = Service(playground.site, folder / "engine.sock", folder, playground.seed, seconds)
        window = stack.enter_context(closing(Child(_show, playground.site, service.socket)))
        _, rig = playground.populate()
        tracker = commissioned_tracker(rig)
        frames = stack.enter_context(closing(SharedFrames([one.shape for one in rig.cameras])))
        del rig
        addresses = [mailbox.address() for mailbox in frames.mailboxes]
        sensors = stack.enter_context(
            closing(Child(_simulate, playground, addresses, service.socket))
        )

        def is_over() -> bool:
            return window.exit_code is not None or sensors.exit_code is not None

        while not (is_over() or select.select(frames.mailboxes, [], [], 0.1)[0]):
            pass
        figures = service.run(tracker, frames, "simulation", is_over)
        if (window.exit_code or 0) > 0 or (sensors.exit_code or 0) > 0:
            raise UserError("the demo stopped early. To run it without a window, give --out DIR.")
    return figures


def _simulate(playground: Playground, addresses: Sequence[Address], socket: Path) -> None:
    crowd, rig = playground.populate()
    senders, floor = [Sender(address) for address in addresses], Subscriber(socket, ["scene"])
    rig.empty_room(0)  # loads the kernel before the clock starts
    clock = MonotonicClock()
    start = clock.now()
    while True:
        if scene := floor.newest().get("scene"):
            crowd.watch(scene)
        rig.skip_to(clock.now() - start - _TOO_LATE_SECONDS)
        for sensor, t, depth in rig.frames_until(rig.next_due):
            clock.sleep_until(start + t)
            senders[sensor].send(start + t, depth)


def _show(site: Site, socket: Path) -> None:
    window = open_window(SIZE)
    screen, engine = SplitScreen(site), Subscriber(socket, ["scene", "view"])
    for now in screen_frames(window):
        messages = engine.newest()
        if "scene" in messages:
            screen.show_scene(messages["scene"])
        if "view" in messages:
            screen.show_view(messages["view"])
        screen.draw(now)
