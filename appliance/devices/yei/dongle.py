"""A conversation with the dongle: requests that wait for their replies while readings flow."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from serial import Serial, SerialTimeoutException

from appliance.devices.yei.port import DongleFault, open_port
from appliance.devices.yei.protocol import (
    DONGLE,
    HEADER_FIELDS,
    Decoder,
    Opcode,
    Reply,
    bare_request,
    request,
)
from appliance.model.headings import MOST_SENSORS

REPLY_SECONDS = 0.5

_TRIES = 3
_BATCH = 1 << 16
_HEADER_SETTING = HEADER_FIELDS.to_bytes(4)


class Dongle:
    def __init__(self, port: Serial) -> None:
        self._port, self._decoder = port, Decoder()
        self.on_reply: Callable[[Reply], None] = lambda _: None

    def set_up(self) -> None:
        """Whatever an earlier run left streaming, the decoder slides past."""
        for _ in range(_TRIES):  # half a request left by a crash swallows the first of ours
            self._write(bare_request(Opcode.STOP))
            self._write(bare_request(Opcode.SET_WIRED_HEADER, _HEADER_SETTING))
            self._write(bare_request(Opcode.SET_WIRELESS_HEADER, _HEADER_SETTING))
            if self.ask(DONGLE, Opcode.WIRELESS_HEADER, tries=1) == _HEADER_SETTING:
                return
        raise DongleFault("no_answer", self._port.name)

    def check(self) -> None:
        """A dongle that restarts forgets its headers, and has to be set up again."""
        if self.demand(Opcode.WIRELESS_HEADER) != _HEADER_SETTING:
            raise DongleFault("no_answer", self._port.name)

    def paired(self) -> dict[int, str]:
        """The serial number of each sensor in its table."""
        serials = (self.demand(Opcode.PAIRED, bytes([sensor])) for sensor in range(MOST_SENSORS))
        return {sensor: one.hex().upper() for sensor, one in enumerate(serials) if any(one)}

    def demand(self, command: Opcode, arguments: bytes = b"") -> bytes:
        """Ask the dongle itself, which has to answer."""
        data = self.ask(DONGLE, command, arguments)
        if data is None:
            raise DongleFault("no_answer", self._port.name)
        return data

    def tell(self, sensor: int, commands: dict[Opcode, bytes]) -> bool:
        """Whether the sensor took all of these commands, in order."""
        return all(self.ask(sensor, *command) is not None for command in commands.items())

    def ask(
        self, address: int, command: Opcode, arguments: bytes = b"", tries: int = _TRIES
    ) -> bytes | None:
        """The reply's data, or None if every try failed."""
        unanswered = 0
        for _ in range(tries):
            self.send(address, command, arguments)
            reply = self._await(address, command)
            unanswered += not reply
            if reply and reply.succeeded:
                # This may answer an earlier try, and the rest must not answer the next question.
                for _ in range(unanswered):
                    self._await(address, command)
                return reply.data
        return None

    def send(self, address: int, command: Opcode, arguments: bytes = b"") -> None:
        self._write(request(address, command, arguments))

    def listen(self) -> list[Reply]:
        """Wait a moment, and pass on whatever came."""
        try:
            replies = self._decoder.feed(self._port.read(_BATCH))
        except OSError:
            raise DongleFault("unplugged", self._port.name) from None
        for reply in replies:
            self.on_reply(reply)
        return replies

    def _await(self, address: int, command: Opcode) -> Reply | None:
        deadline, is_last_look = time.monotonic() + REPLY_SECONDS, False
        while not is_last_look:
            # Judged before listening, or a stall of this thread would pass for the dongle's.
            is_last_look = time.monotonic() > deadline
            for reply in self.listen():
                if (reply.address, reply.command) == (address, command):
                    return reply
        return None

    def _write(self, data: bytes) -> None:
        try:
            self._port.write(data)
        except SerialTimeoutException:
            raise DongleFault("no_answer", self._port.name) from None
        except OSError:
            raise DongleFault("unplugged", self._port.name) from None


@contextmanager
def connected(port: Path | None) -> Iterator[Dongle]:
    with open_port(port) as opened:
        dongle = Dongle(opened)
        dongle.set_up()
        yield dongle
