"""`tagfloor record`."""

from contextlib import closing
from pathlib import Path

import click

from appliance.cli.options import (
    NEW_FOLDER,
    Seconds,
    json_option,
    site_option,
    socket_option,
)
from appliance.cli.output import print_figures, progress, tell
from appliance.system.paths import INSTALLED_SITE

_SUMMARY = "{frames} frames over {seconds:.1f} s; {lost} lost."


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
    the Kinects itself. Without any site file it takes all of them, and guesses their poses.
    """
    from appliance.ipc.frame_subscription import borrow_frames
    from appliance.replay.recorder import Recorder
    from appliance.storage.site.calibration_file import load_calibrated

    site = load_calibrated(site_file) if site_file else None
    loan = borrow_frames(socket)
    if not (loan or site) and INSTALLED_SITE.exists():
        site = load_calibrated(INSTALLED_SITE)
    with progress("Recording", seconds) as on_progress:
        recorder = Recorder(folder, seconds, on_progress)
        if loan:
            with closing(loan):
                figures = recorder.from_engine(loan, site)
        else:
            figures = recorder.from_kinects(site)
    if not (loan or site):
        tell(f"The poses in {folder / 'site.toml'} are a guess. Correct them before tracking.")
    print_figures(figures, as_json, _SUMMARY)
