"""A small simulated site, which even an emulated processor can play."""

from appliance.site.schema import LogSettings, PlayField, Sensor, Site
from appliance.storage.recordings.writer import RecordingWriter
from tests.boot.box import ENGINE, SITE
from tests.support.scenes import Scripted, Stage, tag_stage

RECORDING, EMPTY_ROOM = "/srv/recording", "/srv/empty"

_PLAYERS, _SECONDS, _SHAPE = 3, 8.0, (240, 320)
_SITE = Site(
    field=PlayField(size=(4.0, 3.0)),
    sensors=(Sensor(name="middle", position=(2.0, 1.5, 5.3), serial="A00000000000012B"),),
    log=LogSettings(tracks=True),
)


def render_recording(root):
    _render(root, RECORDING, tag_stage(_PLAYERS, 1, _SECONDS, _SITE, shape=_SHAPE))


def render_empty_room(root):
    _render(root, EMPTY_ROOM, Stage(Scripted([], lambda *_: None), 1, _SITE, _SECONDS, _SHAPE))


def _render(root, folder, stage):
    writer = RecordingWriter(root / folder.lstrip("/"), _SITE, "simulation", _SECONDS)
    for frames, _ in stage.rounds():
        for frame in frames:
            writer.add(frame.sensor, frame.t, frame.depth.copy())
    writer.finish(_SITE)


def write_site(box, user=None):
    box.run(f"cp {RECORDING}/site.toml {SITE}", user)


def use_recording(box):
    """From the engine's next start."""
    command = f"/usr/bin/tagfloor run --service --site {SITE} --recording {RECORDING} --loop"
    box.override(ENGINE, "recording", "ExecStart=", f"ExecStart={command}")
