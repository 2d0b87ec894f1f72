"""The demo in real time: engine, simulated sensors and a window, each in its own process."""

import select
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from appliance.demo.film import later_film
from appliance.demo.show_control import OnTick
from appliance.demo.window import show_in_window
from appliance.devices.mailbox import Address, Sender, SharedFrames
from appliance.faults.table import FaultError
from appliance.ipc.commands import Command
from appliance.ipc.messages import Topic
from appliance.ipc.server import Server
from appliance.ipc.status import Status
from appliance.ipc.subscriber import Subscriber
from appliance.model.errors import UserError
from appliance.runtime.engine import Engine
from appliance.runtime.inputs import Inputs
from appliance.simulation.playground import Playground, commissioned_tracker
from appliance.storage.game_log.writer import GameLog
from appliance.system.clock import MonotonicClock
from appliance.system.systemd import stop_requests
from appliance.system.workers import Child

if TYPE_CHECKING:  # other demos do without the web server
    from appliance.demo.panel import DemoPanel

_TOO_LATE_SECONDS = 0.05


def live_demo(
    playground: Playground,
    seconds: float,
    has_window: bool,
    on_tick: OnTick,
    on_progress: Callable[[float], None],
    nodes: int = 0,
    out: Path | None = None,
    panel: "DemoPanel | None" = None,
) -> Status:
    """With `out` it saves a film too, which it draws afterwards so as to keep to real time."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="tagfloor-")))
        site, socket = playground.site, folder / "engine.sock"
        film = stack.enter_context(later_film(site, out)) if out else None
        children = []
        if has_window:
            children.append(stack.enter_context(closing(Child(show_in_window, site, socket))))
        if panel:
            children.append(stack.enter_context(closing(panel.start(socket))))
        _, rig = playground.populate()
        tracker = commissioned_tracker(rig)
        frames = stack.enter_context(closing(SharedFrames([one.shape for one in rig.cameras])))
        del rig
        addresses = [mailbox.address() for mailbox in frames.mailboxes]
        inputs = Inputs(tracker, frames, is_demo=True)
        if nodes:
            from appliance.demo.nodes import behind_nodes  # which needs an extra

            frames.thin(tracker.strides)
            network = stack.enter_context(behind_nodes(site, nodes, frames, socket))
            addresses, inputs = network.addresses, replace(inputs, sensors=network.health)
            children += network.children
        children += [stack.enter_context(closing(Child(_simulate, playground, addresses, socket)))]

        def is_over() -> bool:
            return any(child.exit_code is not None for child in children)

        while not (is_over() or select.select(frames.mailboxes, [], [], 0.1)[0]):
            pass
        server = stack.enter_context(closing(Server(socket)))
        log = stack.enter_context(closing(GameLog(out or folder, site, "simulation")))
        is_stopped = stack.enter_context(stop_requests())
        engine = Engine(site, playground.seed, inputs, server, log)
        server.handle = engine.handle
        if panel:
            panel.follow(server, engine, site)
        topics: list[Topic] = ["scene", "view"] if film else ["scene"]
        floor = stack.enter_context(closing(Subscriber(socket, topics)))

        def after_tick(played: float) -> bool:
            newest = floor.newest()
            on_tick(newest.get("scene"), engine.events)
            if film:
                film(newest)
            if panel:
                panel.offer_link()
            on_progress(played)
            return is_stopped() or played >= seconds or is_over()

        if playground.lesson:
            engine.handle(Command("lesson", playground.lesson))
        engine.run(after_tick)
        if not is_stopped() and any(child.exit_code for child in children):
            advice = " To run it without a window, give --out DIR." * has_window
            raise UserError(f"the demo stopped early.{advice}")
        figures = engine.figures()
    for fault in log.faults if out else ():
        raise FaultError(fault.code, fault.detail)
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
