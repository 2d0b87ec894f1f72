"""A calibration step's input and output: frames come in, and instructions go out."""

import textwrap
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Protocol, cast

from appliance.devices.mailbox import PassiveReader
from appliance.devices.readers import new_frames, own_readers, readers_of
from appliance.devices.supervisor import check_setup
from appliance.ipc.frame_subscription import FrameSubscription, subscribe_to_frames
from appliance.ipc.status import faults_of, read_status
from appliance.ipc.subscriber import Subscriber
from appliance.model.errors import UserError
from appliance.model.frames import Frame, Intrinsics, Shape
from appliance.model.scene import Guide
from appliance.site.outputs import Viewport
from appliance.site.schema import Sensor, identities
from appliance.storage.recordings.reader import Recording
from native.arrays import Depth

_SILENCE_SECONDS, _ENGINE_SECONDS = 20.0, 30.0
_REPEAT_SECONDS = 0.2

FrameFilter = Callable[[int, float], bool]
"""Whether a sensor's frame of that time is worth reading."""


class CalibrationIO(Protocol):
    @property
    def shapes(self) -> Sequence[Shape]: ...

    def intrinsics(self) -> list[Intrinsics]:
        """The cameras' own intrinsics, for those that have sent a frame."""

    def frames(self, sensors: Collection[int], is_wanted: FrameFilter) -> Iterator[Frame]:
        """Yields frames from now on, or from a recording's start."""

    @property
    def is_live(self) -> bool: ...

    def samples(self, sensor: int) -> list[Depth]:
        """A few frames from all through a recording, or none from live sensors."""

    def show(self, guide: Guide) -> None: ...

    def screen(self) -> tuple[int, int] | None:
        """The size of what the display draws on, if it does."""


class RecordedIO:
    is_live = False

    def __init__(
        self,
        recording: Recording,
        tell: Callable[[str], None],
        on_progress: Callable[[float], None],
    ) -> None:
        """Progress is the share of the recording that has been read."""
        self._recording, self._tell, self._on_progress = recording, tell, on_progress
        self.shapes = recording.shapes

    def intrinsics(self) -> list[Intrinsics]:
        return [Intrinsics()] * len(self.shapes)

    def frames(self, sensors: Collection[int], is_wanted: FrameFilter) -> Iterator[Frame]:
        recording = self._recording
        wanted = recording.frames(self._tell, lambda one, t: one in sensors and is_wanted(one, t))
        for frame in wanted:
            self._on_progress((frame.t - recording.start) / (recording.end - recording.start or 1))
            yield frame

    def samples(self, sensor: int) -> list[Depth]:
        return list(self._recording.samples(sensor))

    def show(self, guide: Guide) -> None:
        """Does nothing, since a recording cannot follow instructions."""

    def screen(self) -> tuple[int, int] | None:
        return None


class Prompter:
    """Puts instructions on the floor, by way of the engine, and in the terminal."""

    def __init__(self, socket: Path, tell: Callable[[str], None]) -> None:
        self._socket, self._tell = socket, tell
        self._engine = Subscriber(socket, [])
        self._words, self._sent_at = "", 0.0

    def show(self, guide: Guide, is_told: bool = True) -> None:
        words = f"{guide.headline}. {guide.advice}".strip(". ")
        if words != self._words or time.monotonic() - self._sent_at > _REPEAT_SECONDS:
            self._engine.messages()  # connects
            self._engine.show(guide)
            self._sent_at = time.monotonic()
        if is_told and words and words != self._words:
            text = textwrap.fill(f"{words}.", 80, initial_indent="  ", subsequent_indent="    ")
            self._tell(text)
        self._words = words

    def screen(self) -> tuple[int, int] | None:
        display = read_status(self._socket, _SILENCE_SECONDS)["display"]
        return (display["size"][0], display["size"][1]) if display and display["size"] else None

    def outputs(self) -> dict[str, Viewport]:
        """Those on which the display draws. It refuses while a projector is dark."""
        status = read_status(self._socket, _SILENCE_SECONDS)
        if (display := status["display"]) and display["unlit"]:
            its_own = [one for one in faults_of(status) if one.code in display["faults"]]
            raise UserError(" ".join(map(str, its_own)) or "a projector is sent no picture.")
        places = display["outputs"] if display else {}
        return {name: cast(Viewport, tuple(place)) for name, place in places.items()}

    def close(self) -> None:
        self._engine.close()


class LiveIO:
    is_live = True

    def __init__(
        self, sensors: Sequence[Sensor], readers: Sequence[PassiveReader], prompter: Prompter
    ) -> None:
        self._sensors, self._readers = sensors, readers
        self.shapes = [reader.shape for reader in readers]
        self.show, self.screen = prompter.show, prompter.screen

    def intrinsics(self) -> list[Intrinsics]:
        return [reader.intrinsics for reader in self._readers]

    def frames(self, sensors: Collection[int], is_wanted: FrameFilter) -> Iterator[Frame]:
        start = time.monotonic()
        heard_at = dict.fromkeys(sensors, start)
        while True:
            looked_at = time.monotonic()
            for frame in new_frames((sensor, self._readers[sensor]) for sensor in sensors):
                heard_at[frame.sensor] = frame.t
                if frame.t >= start and is_wanted(frame.sensor, frame.t):
                    yield frame
            for sensor in sensors:
                if looked_at - heard_at[sensor] > _SILENCE_SECONDS:
                    raise UserError(
                        f"sensor {self._sensors[sensor].name} gives no frames. "
                        "`tagfloor status` says why."
                    )

    def samples(self, sensor: int) -> list[Depth]:
        return []


@contextmanager
def live_io(sensors: Sequence[Sensor], socket: Path, prompter: Prompter) -> Iterator[CalibrationIO]:
    """Reads the running engine's frames, or opens the cameras if there is no engine."""
    check_setup(sensors)
    with ExitStack() as stack:
        if subscription := _subscription_to(sensors, socket):
            readers = readers_of(stack.enter_context(closing(subscription)))
        else:
            readers = stack.enter_context(own_readers(sensors, socket))
        yield LiveIO(sensors, readers, prompter)


def _subscription_to(sensors: Sequence[Sensor], socket: Path) -> FrameSubscription | None:
    """The engine may need a moment to take up new serials, or to wake outside opening hours."""
    deadline = time.monotonic() + _ENGINE_SECONDS
    while True:
        try:
            subscription = subscribe_to_frames(socket)
            if not subscription or identities(subscription.rig.site.sensors) == identities(sensors):
                return subscription
            subscription.close()
            raise UserError(
                "the engine is running with other sensors than the site file's. "
                "Run `sudo systemctl reload tagfloor.target`, and try again."
            )
        except UserError:
            if time.monotonic() > deadline:
                raise
        time.sleep(_REPEAT_SECONDS)
