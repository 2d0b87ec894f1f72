"""The engine's end: what it tells its clients, and what each may ask."""

import fcntl
import json
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol

from appliance.ipc.commands import NO_PLAY, Command, CommandRequest, Refused
from appliance.ipc.listener import Client, Listener
from appliance.ipc.messages import (
    FRAMES,
    DisplayHealth,
    FrameLayout,
    PanelCue,
    PanelHealth,
    Topic,
    VenueHealth,
    decode,
    encode,
    panel_socket,
    venue_socket,
)
from appliance.ipc.outbox import Outbox
from appliance.ipc.packets import COMMAND, PROTOCOL, STATUS
from appliance.ipc.status import Controls, Status
from appliance.model.errors import UserError
from appliance.model.events import Event
from appliance.model.scene import Guide
from appliance.site.schema import Site

MOST_CLIENTS = 32
# The venue's process has a network. Its socket gives it no picture, and no say in play.
_VENUE_TOPICS = frozenset[Topic]({"scene", "cue", "events"})
_MOST_VENUE_CLIENTS = 4
# So has the panel's. It may give commands, but learns nothing of the rig or of the box's files.
_NOT_FOR_THE_PANEL = frozenset(
    {"site", "disk", "mounts", "sensors", "gyroscopes", "display", "venue", "hours", "stages"}
    | {"breakdowns"}  # which judge single children
)
_MOST_PANEL_CLIENTS = 16


class Publisher(Protocol):
    """Sends the engine's messages to its subscribers. No call may block."""

    def poll(self) -> None: ...

    def wants(self, topic: Topic) -> bool: ...

    def publish(self, topic: Topic, message: Any) -> None: ...


class Server:
    def __init__(self, path: Path) -> None:
        self.status: Callable[[], Status] = Status  # the answer to a request for it
        self.handle: Callable[[Command], Controls] | None = None  # once there is a site
        self.venue: VenueHealth | None = None  # the latest word from it
        self.panel: PanelHealth | None = None  # likewise
        self.site: Site | None = None  # for the panel's settings
        self._pairing_asked_at: float | None = None
        self.is_closed = False  # a request for frames then waits for the sensors
        self._shared: tuple[Callable[[], FrameLayout], Sequence[int]] | None = None
        self._status: bytes | None = None  # made once a tick, however many ask
        self._outbox = Outbox()
        path.parent.mkdir(parents=True, exist_ok=True)
        self._lock = path.with_name(f"{path.name}.lock").open("w")
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._lock.close()
            raise UserError(
                f"another engine is running on {path}. Stop it, or choose another --socket."
            ) from None
        self._listener = Listener(path, MOST_CLIENTS, self._handle)
        self._venue_listener = Listener(venue_socket(path), _MOST_VENUE_CLIENTS, self._handle_venue)
        self._panel_listener = Listener(panel_socket(path), _MOST_PANEL_CLIENTS, self._handle_panel)

    @property
    def display(self) -> DisplayHealth | None:
        """The latest word from a display that is still connected."""
        healths = [client.health for client in self._listener.clients if client.health]
        return max(healths, key=lambda health: health.t, default=None)

    @property
    def guide(self) -> Guide | None:
        """The newest instruction for the installer. It ends with its sender's connection."""
        return next((one.guide for one in reversed(self._listener.clients) if one.guide), None)

    @property
    def has_frame_reader(self) -> bool:
        return bool(self._frame_readers())

    def share_frames(self, layout: Callable[[], FrameLayout], memories: Sequence[int]) -> None:
        self._shared = layout, memories
        for client in self._frame_readers():
            self._send_frames(client)

    def stop_sharing(self) -> None:
        self._shared = None
        for client in self._frame_readers():
            self._listener.drop(client)

    def poll(self) -> None:
        self._status = None
        self._listener.serve()
        self._venue_listener.serve()
        self._panel_listener.serve()

    def wants(self, topic: Topic) -> bool:
        return bool(self._subscribers(topic))

    def publish(self, topic: Topic, message: Any) -> None:
        if subscribers := self._subscribers(topic):
            packet = encode(topic, message)
            for client in subscribers:
                client.send(packet)

    def announce(self, events: Sequence[Event]) -> None:
        """Publishes these, after any that the venue service has yet to acknowledge."""
        self._outbox.add(events)
        if waiting := self._outbox.waiting():
            self.publish("events", waiting)

    def close(self) -> None:
        self._listener.close()
        self._venue_listener.close()
        self._panel_listener.close()
        self._lock.close()

    def _subscribers(self, topic: Topic) -> list[Client]:
        return [
            one
            for one in self._listener.clients + self._venue_listener.clients
            if topic in one.topics
        ]

    def _frame_readers(self) -> list[Client]:
        return [client for client in self._listener.clients if client.reads_frames]

    def _handle(self, client: Client, request: bytes) -> None:
        if request == STATUS:
            self._send_status(client)
        elif request == FRAMES and (self._shared or self.is_closed):
            client.reads_frames = True
            self._send_frames(client)
        else:
            match decode(request):
                case "subscribe", topics:
                    client.topics = topics
                case "command", command:
                    self._send_answer(client, command)
                case "guide", guide:
                    client.guide = guide
                case "display", health:
                    client.health = health
                case "pairing", is_wanted:
                    self._pairing_asked_at = time.monotonic() if is_wanted else None
                case _:
                    raise ValueError("not a request")

    def _answer(self, request: CommandRequest) -> object:
        try:
            if request.protocol != PROTOCOL:
                raise Refused("it is of another version, so restart it")
            if time.monotonic() > request.deadline:
                raise Refused("the command came too late, so give it again")
            if not self.handle:
                raise Refused(NO_PLAY)
            return self.handle(request.command)
        except Refused as refusal:
            return {"refused": str(refusal)}

    def _handle_venue(self, client: Client, request: bytes) -> None:
        if request == STATUS:
            self._send_status(client)
        else:
            match decode(request):
                case "subscribe", topics:
                    client.topics = topics & _VENUE_TOPICS
                case "venue", health:
                    self.venue = health
                case "acknowledge", number:
                    self._outbox.acknowledge(number)
                case _:
                    raise ValueError("not a request")

    def _handle_panel(self, client: Client, request: bytes) -> None:
        if request == STATUS:
            told = {key: one for key, one in self.status().items() if key not in _NOT_FOR_THE_PANEL}
            client.send(STATUS + json.dumps(told).encode())
            return
        match decode(request):
            case "subscribe", _:
                pass  # there is no topic for it
            case "command", command:
                self._send_answer(client, command)
            case "panel", health:
                self.panel = health
                self.publish("qr", list(health.qr))
                if self.site:
                    cue = PanelCue(self.site.panel, self._pairing_asked_at)
                    client.send(encode("panel_cue", cue))
            case _:
                raise ValueError("not a request")

    def _send_status(self, client: Client) -> None:
        self._status = self._status or STATUS + json.dumps(self.status()).encode()
        client.send(self._status)

    def _send_answer(self, client: Client, request: CommandRequest) -> None:
        client.send(COMMAND + json.dumps(self._answer(request)).encode())

    def _send_frames(self, client: Client) -> None:
        if self._shared:
            layout, memories = self._shared
            client.send(encode("rig", layout()), memories)
