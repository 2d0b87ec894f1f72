"""The demo on a virtual clock, saved as pictures, a video and a game log."""

import pickle
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import cv2

from appliance.demo.show_control import OnTick
from appliance.display.screen import grab, open_window
from appliance.display.split_screen import SIZE, SplitScreen
from appliance.faults.table import FaultError
from appliance.ipc.commands import Command
from appliance.ipc.messages import Topic
from appliance.ipc.status import Status
from appliance.model.errors import UserError
from appliance.model.frames import Frame, FrameSource
from appliance.model.scene import Scene, SensorView
from appliance.runtime.engine import Engine
from appliance.runtime.inputs import Inputs
from appliance.simulation.people import Crowd
from appliance.simulation.playground import Playground, commissioned_tracker
from appliance.site.schema import LogSettings, Site
from appliance.storage.files.atomic import replace_file
from appliance.storage.game_log.writer import GameLog
from appliance.storage.recordings.writer import RecordingWriter
from appliance.system.clock import TICK_SECONDS, VirtualClock


class RecordedRig:
    def __init__(self, rig: FrameSource, site: Site, folder: Path, seconds: float) -> None:
        # A box that plays it must not log positions because the demo does.
        self._rig, self._site = rig, site.model_copy(update={"log": LogSettings()})
        self._writer = RecordingWriter(folder, self._site, "simulation", seconds)

    def frames_until(self, deadline: float) -> Iterator[Frame]:
        self._writer.catch_up()  # a virtual clock can wait for the disk, so no frame is dropped
        for frame in self._rig.frames_until(deadline):
            self._writer.add(frame.sensor, frame.t, frame.depth.copy())
            yield frame

    def close(self) -> None:
        self._writer.finish(self._site if all(self._writer.frames) else None)


class _Onlookers:
    """Keeps the engine's newest messages, and lets the players see the floor."""

    def __init__(self, crowd: Crowd) -> None:
        self._crowd = crowd
        self.newest: dict[Topic, Any] = {}

    def poll(self) -> None:
        """They are all here from the start."""

    def wants(self, topic: Topic) -> bool:
        return topic != "places"

    def publish(self, topic: Topic, message: Any) -> None:
        self.newest[topic] = message
        if topic == "scene":
            self._crowd.watch(message)


class _Film:
    def __init__(self, site: Site, folder: Path) -> None:
        self._folder, self._window = folder, open_window(SIZE, headless=True)
        self._screen, self._t = SplitScreen(site, "simulation"), 0.0
        path, codec = folder / "demo.mp4", cv2.VideoWriter.fourcc(*"mp4v")
        self._video = cv2.VideoWriter(str(path.resolve()), codec, 1 / TICK_SECONDS, SIZE)
        if not self._video.isOpened():
            raise UserError(f"cannot write {path}. Choose another --out.")

    def add(self, scene: Scene, view: SensorView) -> None:
        self._t = scene.t
        self._screen.show_scene(scene)
        self._screen.show_view(view)
        self._screen.draw(scene.t)
        self._video.write(grab(self._window))

    def close(self) -> None:
        self._video.release()
        self._screen.draw_still(self._t)
        self._save("demo.png")
        self._window.clear()
        self._screen.draw_floor_alone(self._t)
        self._save("floor.png")
        self._window.close()

    def _save(self, name: str) -> None:
        replace_file(self._folder / name, cv2.imencode(".png", grab(self._window))[1].tobytes())


@contextmanager
def later_film(site: Site, folder: Path) -> Iterator[Callable[[dict[str, Any]], None]]:
    """Yields a function that takes each tick's messages. The film is drawn from them at the end."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryFile(dir=folder) as spool:
        yield lambda messages: pickle.dump(messages, spool)
        size = spool.tell()
        newest: dict[str, Any] = {}
        spool.seek(0)
        with closing(_Film(site, folder)) as film:
            while spool.tell() < size:
                newest |= pickle.load(spool)
                if newest.keys() >= {"scene", "view"}:
                    film.add(newest["scene"], newest["view"])


def film_demo(
    playground: Playground,
    seconds: float,
    folder: Path,
    recording: Path | None,
    on_tick: OnTick,
    on_progress: Callable[[float], None],
) -> Status:
    site = playground.site
    with ExitStack() as stack:
        crowd, rig = playground.populate()
        frames: FrameSource = rig
        if recording:
            frames = stack.enter_context(closing(RecordedRig(rig, site, recording, seconds)))
        folder.mkdir(parents=True, exist_ok=True)
        log = stack.enter_context(closing(GameLog(folder, site, "simulation")))
        film = stack.enter_context(closing(_Film(site, folder)))
        onlookers = _Onlookers(crowd)

        def after_each_tick(played: float) -> bool:
            film.add(onlookers.newest["scene"], onlookers.newest["view"])
            on_tick(onlookers.newest["scene"], engine.events)
            on_progress(played)
            return played >= seconds

        inputs = Inputs(commissioned_tracker(rig), frames, VirtualClock(), is_demo=True)
        engine = Engine(site, playground.seed, inputs, onlookers, log)
        if playground.lesson:
            engine.handle(Command("lesson", playground.lesson))
        engine.run(after_each_tick)
    for fault in log.faults:
        raise FaultError(fault.code, fault.detail)
    return engine.figures()
