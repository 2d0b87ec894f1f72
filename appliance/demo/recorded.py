"""Simulated sensors whose frames are also written as a recording."""

from collections.abc import Iterator
from pathlib import Path

from appliance.model.frames import Frame, FrameSource
from appliance.site.schema import LogSettings, Site
from appliance.storage.recordings.writer import RecordingWriter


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
