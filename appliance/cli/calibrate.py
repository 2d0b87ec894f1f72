"""`tagfloor calibrate`: the steps of commissioning, one at a time and with no prompts."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import click

from appliance.cli.options import (
    FILE_OR_FOLDER,
    FOLDER,
    NEW_FILE,
    Seconds,
    json_option,
    site_option,
    socket_option,
    watched_site_option,
)
from appliance.cli.output import print_text, progress, tell
from appliance.model.errors import UserError
from appliance.storage.files.folders import locked
from appliance.storage.files.overwriting import require_replaceable
from appliance.system.paths import INSTALLED_SITE
from appliance.system.systemd import stop_requests

if TYPE_CHECKING:
    from appliance.commissioning.session import CalibrationSession

Names = tuple[str, ...]

sensor_option = click.option(
    "--sensor", "names", metavar="NAME", multiple=True, help="This sensor alone; may be repeated."
)
walk_option = click.option(
    "--seconds",
    type=Seconds(),
    default=60,
    help="Walk at least this long, and up to three times it.",
)
marks_option = click.option(
    "--marks",
    type=click.IntRange(4, 40),
    default=16,
    help="For each projector, besides 8 that find and check it.",
)
_recording_option = click.option(
    "--from",
    "recording",
    type=FOLDER,
    help="Use this recording, and write the calibration into it.",
)


@contextmanager
def calibrating(
    site_file: Path | None, socket: Path, recording: Path | None = None, is_changing: bool = True
) -> Iterator["CalibrationSession"]:
    from appliance.commissioning.session import CalibrationSession

    if site_file and recording:
        raise UserError("a recording has its own site file. Leave out --site.")
    # A live step says how far it is on the floor.
    bar = progress("Reading", 1) if recording else nullcontext(lambda _: None)
    site_file = site_file or INSTALLED_SITE
    with (
        bar as on_progress,
        closing(CalibrationSession(site_file, socket, tell, recording, on_progress)) as session,
    ):
        is_locked = is_changing and session.site_file.exists()
        with _changing(session.site_file) if is_locked else nullcontext():
            yield session


@contextmanager
def _changing(site_file: Path) -> Iterator[None]:
    """Each command saves a whole calibration, so two at once would lose one's result."""
    from appliance.storage.site.calibration_file import calibration_folder

    os.umask(0o002)  # the services read its files, and another technician may replace them
    folder = calibration_folder(site_file)
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder, "another command is calibrating this site. Try again when it has ended."):
        yield


def print_step(session: "CalibrationSession", step: str, as_json: bool = False) -> None:
    from appliance.commissioning.acceptance import figures
    from appliance.commissioning.text import step_text

    print_text(figures(session.site()), as_json, lambda found: step_text(step, found))


@click.group(epilog="Example: tagfloor calibrate background")
def calibrate() -> None:
    """Redo one step of `setup`, or keep and restore calibrations.

    A step that succeeds is saved and taken up by the services at once. One that fails changes
    nothing.
    """


@calibrate.command(
    "names", epilog="Example: tagfloor calibrate names --serial west=A00362A01234567A"
)
@sensor_option
@click.option(
    "--serial",
    "serials",
    metavar="NAME=SERIAL",
    multiple=True,
    help="In place of standing under it.",
)
@site_option
@socket_option
@json_option
def name_sensors(
    names: Names, serials: tuple[str, ...], site_file: Path | None, socket: Path, as_json: bool
) -> None:
    """Tell which camera hangs where, by standing under each."""
    if not all("=" in one for one in serials):
        raise UserError("--serial takes a sensor's name, = and its camera's serial.")
    given = {name: serial for name, _, serial in (one.rpartition("=") for one in serials)}
    with calibrating(site_file, socket) as session:
        session.name(names, given)
        print_step(session, "names", as_json)


@calibrate.command(epilog="Example: tagfloor calibrate background")
@sensor_option
@_recording_option
@site_option
@socket_option
@json_option
def background(
    names: Names, recording: Path | None, site_file: Path | None, socket: Path, as_json: bool
) -> None:
    """Store the empty room, and find each sensor's height and tilt from its floor."""
    with calibrating(site_file, socket, recording) as session:
        session.background(names)
    print_step(session, "background", as_json)


@calibrate.command(epilog="Example: tagfloor calibrate sensors --from monday")
@sensor_option
@walk_option
@_recording_option
@site_option
@socket_option
@json_option
def sensors(
    names: Names,
    seconds: float,
    recording: Path | None,
    site_file: Path | None,
    socket: Path,
    as_json: bool,
) -> None:
    """Find every sensor's place and yaw from one person walking about.

    With --sensor, the others stay as they are, and that one is fitted to them.
    """
    with calibrating(site_file, socket, recording) as session:
        session.sensors(names, seconds)
    print_step(session, "sensors", as_json)


@calibrate.command(epilog="Example: tagfloor calibrate projector")
@marks_option
@site_option
@socket_option
@json_option
def projector(marks: int, site_file: Path | None, socket: Path, as_json: bool) -> None:
    """Find where each projector's picture lies, by standing on its marks."""
    with calibrating(site_file, socket) as session:
        session.projectors(marks)
        print_step(session, "projector", as_json)


@calibrate.command(epilog="Example: tagfloor calibrate pattern")
@click.option("--seconds", type=Seconds(), help="Stop after this long.  [default: at Ctrl-C]")
@socket_option
def pattern(seconds: float | None, socket: Path) -> None:
    """Show a metre grid, the sensors and the masks on the floor, under the circles."""
    with calibrating(None, socket, is_changing=False) as session, stop_requests() as is_stopped:
        session.pattern(seconds or math.inf, is_stopped)


@calibrate.command(epilog="Example: tagfloor calibrate report")
@site_option
@socket_option
@json_option
def report(site_file: Path | None, socket: Path, as_json: bool) -> None:
    """Print the acceptance report. It exits with 1 if the playground is not ready."""
    from appliance.commissioning.handover import check_acceptance
    from appliance.commissioning.text import acceptance_text

    found = check_acceptance(site_file or INSTALLED_SITE, socket)
    print_text(found, as_json, acceptance_text)
    sys.exit(not found["accepted"])


@calibrate.command(epilog="Example: tagfloor calibrate history")
@site_option
@json_option
def history(site_file: Path | None, as_json: bool) -> None:
    """List the calibrations that can be restored."""
    from appliance.commissioning.text import history_text
    from appliance.storage.site.calibration_file import calibration_folder, described_history

    folder = calibration_folder(site_file or INSTALLED_SITE)
    print_text({"calibrations": described_history(folder)}, as_json, history_text)


@calibrate.command(epilog="Example: tagfloor calibrate restore --from hall.zip")
@click.argument("number", type=int, required=False)
@click.option("--from", "source", type=FILE_OR_FOLDER, help="A backup, or a calibrated recording.")
@click.option("--all", "everything", is_flag=True, help="Take a backup's other settings too.")
@click.option("--yes", is_flag=True, help="Take another site's backup without asking.")
@watched_site_option
def restore(
    number: int | None, source: Path | None, everything: bool, yes: bool, site_file: Path | None
) -> None:
    """Go back to the previous calibration, to one from `history`, or to a backup.

    Of a backup's site file it takes the rig: the field, sensors, projectors and masks. A box with
    no site file gets all of it. What is replaced is kept, so this can be undone.
    """
    from appliance.storage.site.backup import other_site, restore_backup
    from appliance.storage.site.restore import restore_earlier, restore_recorded

    site_file = site_file or INSTALLED_SITE
    if source and number is not None:
        raise UserError("give a number or --from, not both.")
    if everything and not (source and source.is_file()):
        raise UserError("--all takes the settings of a backup. Give --from FILE.zip too.")
    if source and source.is_file() and not yes and (doubt := other_site(site_file, source)):
        click.confirm(f"{doubt} Restore it here?", abort=True, err=True)
    with _changing(site_file):
        if not source:
            restore_earlier(site_file, number)
        elif source.is_dir():
            restore_recorded(site_file, source)
        else:
            changes, kept = restore_backup(site_file, source, everything)
            click.echo("\n".join(changes) or "Nothing changes.")
            if kept:
                tell(f"The site file that was there is now {kept}.")
    tell("Restored.")


@calibrate.command(epilog="Example: tagfloor calibrate backup hall.zip")
@click.argument("out", metavar="FILE.zip", type=NEW_FILE)
@site_option
def backup(out: Path, site_file: Path | None) -> None:
    """Write the site file, the calibration and the backgrounds into one file."""
    from appliance.storage.site.backup import write_backup

    if out.suffix.lower() != ".zip":
        raise UserError(f"a backup is a zip file, and {out} is not named so. Give FILE.zip.")
    require_replaceable(out, "a backup")
    if kept := write_backup(site_file or INSTALLED_SITE, out):
        tell(f"The backup that was there is now {kept}.")
    tell(f"Wrote {out}.")
