"""What a demo sends to other software: TUIO, Augmenta and OSC events."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import TypeVar

from appliance.model.errors import UserError
from appliance.model.events import Event
from appliance.model.scene import Scene
from appliance.venue.augmenta import AugmentaSender
from appliance.venue.osc import EventRelay, OscSender
from appliance.venue.tuio import TuioSender
from appliance.venue.udp import UdpSender

OnTick = Callable[[Scene | None, list[Event]], None]

_Sender = TypeVar("_Sender", bound=UdpSender)


@contextmanager
def show_control(
    field: tuple[float, float], tuio: str | None, augmenta: str | None, osc: str | None
) -> Iterator[OnTick]:
    """Yields a function that sends a tick's scene and events. A wrong address stops the demo."""
    with ExitStack() as stack:

        def connected(kind: type[_Sender], option: str, address: str | None) -> list[_Sender]:
            if address is None:
                return []
            try:
                sender = stack.enter_context(closing(kind(address)))
            except ValueError as error:
                example = f"127.0.0.1:{kind.usual_port}"
                raise UserError(
                    f'{option} "{address}": {error}. Give it as in {example}.'
                ) from None
            sender.connect()
            for fault in sender.faults:
                raise UserError(f"{option} cannot send to {fault.detail}. Check the address.")
            return [sender]

        followers: list[TuioSender | AugmentaSender] = [
            *connected(TuioSender, "--tuio", tuio),
            *connected(AugmentaSender, "--augmenta", augmenta),
        ]
        desks, relay = connected(OscSender, "--osc", osc), EventRelay()

        def on_tick(scene: Scene | None, events: list[Event]) -> None:
            for follower in followers:
                if scene:
                    follower.show(scene, field)
            for desk in desks:
                relay.send(desk, enumerate(events, relay.sent + 1))

        for desk in desks:
            stack.callback(relay.end_game, desk)
        yield on_tick
