"""`tagfloor record` and `tagfloor track`."""

from contextlib import closing
from pathlib import Path

import click

from appliance.cli.options import (
    FILE,
    FOLDER,
    NEW_FILE,
    NEW_FOLDER,
    Seconds,
    json_option,
    site_option,
    socket_option,
)
from appliance.cli.output import print_figures, progress, tell
from appliance.model.errors import UserError
from appliance.storage.files.overwriting import require_replaceable
from appliance.system.paths import INSTALLED_SITE

_RECORDED = "{frames} frames over {seconds:.1f} s; {lost} lost."

_TRACKED = (
    "Tracks: {tracks}, in {frames} frames over {seconds:.1f} s. Frames skipped: {skipped}. "
    "Perception took {perception_ms:.3f} ms per round of frames."
)


@click.command(epilog="Example: tagfloor record monday --seconds 60")
@click.argument("folder", metavar="DIR", type=NEW_FOLDER)
@click.option("--seconds", type=Seconds(), help="Stop after this long.  [default: at Ctrl-C]")
@site_option
@socket_option
@json_option
def record(
    folder: Path, seconds: float | None, site_file: Path | None, socket: Path, as_json: bool
) -> None:
    """Record the sensors' depth frames into a new folder.

    While the engine runs, this records what the engine sees, and play goes on. Otherwise it opens
    the cameras itself. Without any site file it takes all of them, and guesses their poses.
    """
    from appliance.ipc.frame_subscription import subscribe_to_frames
    from appliance.replay.recorder import Recorder
    from appliance.storage.site.calibration_file import load_calibrated

    site = load_calibrated(site_file) if site_file else None
    subscription = subscribe_to_frames(socket)
    if not (subscription or site) and INSTALLED_SITE.exists():
        site = load_calibrated(INSTALLED_SITE)
    with progress("Recording", seconds) as on_progress:
        recorder = Recorder(folder, seconds, on_progress)
        if subscription:
            with closing(subscription):
                figures = recorder.from_engine(subscription, site)
        else:
            figures = recorder.from_cameras(site, socket)
    if not (subscription or site):
        tell(f"The poses in {folder / 'site.toml'} are a guess. Correct them before tracking.")
    print_figures(figures, as_json, _RECORDED)


@click.command(epilog="Example: tagfloor track monday --out monday.csv")
@click.argument("folder", metavar="RECORDING", type=FOLDER)
@click.option("--out", type=NEW_FILE, required=True, help="The tracks file to write.")
@click.option("--site", "site_file", type=FILE, help="A site file to use in place of its own.")
@json_option
def track(folder: Path, out: Path, site_file: Path | None, as_json: bool) -> None:
    """Track the people in a recording, with the code that runs live.

    RECORDING may also be a dump from fakenect-record. Every confirmed track is written at every
    frame's time. A damaged frame is reported and skipped.
    """
    from appliance.replay.tracking import Replay, open_recording
    from appliance.storage.files.atomic import replacing
    from appliance.storage.tables.tracks import COLUMNS, track_row

    recording = open_recording(folder, site_file)
    if recording.holds(out):
        raise UserError(f"{out} is one of the inputs. Choose another --out.")
    require_replaceable(out, "tracks from `track`")
    ids: set[int] = set()
    with replacing(out) as file, progress("Tracking", len(recording)) as on_progress:
        replay = Replay(recording)
        file.write(f"{','.join(COLUMNS)}\n".encode())
        for t, tracks in replay.instants(lambda damage: tell(f"Skipped a frame: {damage}")):
            file.write("".join(f"{track_row(t, one)}\n" for one in tracks).encode())
            ids.update(one.id for one in tracks)
            on_progress(replay.frames)
    figures = {
        "tracks": len(ids),
        "frames": replay.frames,
        "skipped": len(recording) - replay.frames,
        "seconds": round(recording.end - recording.start, 3),
        "perception_ms": round(replay.perception_ms(), 4),
    }
    print_figures(figures, as_json, _TRACKED)
