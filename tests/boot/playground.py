"""A small simulated site, which even an emulated processor can play."""

from appliance.site.schema import LogSettings, PlayField, Sensor, Site
from appliance.storage.recordings.writer import RecordingWriter
from tests.boot.box import ENGINE, SITE
from tests.support.scenes import tag_stage

RECORDING = "/srv/recording"

_PLAYERS, _SECONDS = 3, 8.0
_SITE = Site(
    field=PlayField(size=(4.0, 3.0)),
    sensors=(Sensor(name="middle", position=(2.0, 1.5, 5.3), serial="A00000000000012B"),),
    log=LogSettings(tracks=True),
)


def render_recording(root):
    writer = RecordingWriter(root / RECORDING.lstrip("/"), _SITE, "simulation", _SECONDS)
    for frames, _ in tag_stage(_PLAYERS, 1, _SECONDS, _SITE, shape=(240, 320)).rounds():
        for frame in frames:
            writer.add(frame.sensor, frame.t, frame.depth.copy())
    writer.finish(_SITE)


def write_site(box, user=None):
    box.run(f"cp {RECORDING}/site.toml {SITE}", user)


def use_recording(box):
    """From the engine's next start."""
    command = f"/usr/bin/tagfloor run --service --site {SITE} --recording {RECORDING} --loop"
    box.override(ENGINE, "recording", "ExecStart=", f"ExecStart={command}")
