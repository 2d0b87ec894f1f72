"""`tagfloor setup`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from appliance.cli.calibrate import (
    calibrating,
    marks_option,
    print_step,
    sensor_option,
    walk_option,
)
from appliance.cli.options import NEW_FOLDER, json_option, site_option, socket_option
from appliance.cli.output import print_text, tell
from appliance.model.errors import UserError

if TYPE_CHECKING:
    from appliance.commissioning.session import CalibrationSession

_BRIEFINGS = {
    "names": "Name the cameras: stand under each one that the floor names.",
    "background": "Store the empty room: clear the field, and leave it.",
    "sensors": "Line up the sensors: walk about alone for a minute or two.",
    "projector": "Line up the picture: stand upright on each mark in turn.",
}


@click.command(epilog="Example: tagfloor setup")
@sensor_option
@click.option("--afresh", is_flag=True, help="Start from the site file, and redo every step.")
@click.option(
    "--yes", is_flag=True, help="Ask nothing: start each step at once, and stop at a failure."
)
@click.option(
    "--out", type=NEW_FOLDER, default="handover", help="For the report, a map and a backup."
)
@walk_option
@marks_option
@site_option
@socket_option
@json_option
def setup(
    names: tuple[str, ...],
    afresh: bool,
    yes: bool,
    out: Path,
    seconds: float,
    marks: int,
    site_file: Path | None,
    socket: Path,
    as_json: bool,
) -> None:
    """Commission the playground, step by step, with the instructions also on the floor.

    Each step is saved, and another run goes on with what is left. With --sensor, one that was
    bumped is measured again. It exits with 1 if the playground is not ready at the end.
    """
    from appliance.commissioning.handover import check_acceptance, write_handover
    from appliance.commissioning.text import acceptance_text
    from appliance.site.calibration import Calibration

    with calibrating(site_file, socket) as session:
        if not session.site_file.exists():
            raise UserError(
                f"there is no site file at {session.site_file}. `tagfloor plan` writes one."
            )
        if afresh and names:
            raise UserError("--afresh redoes every sensor. Leave out --afresh or --sensor.")
        if afresh:
            if not yes:
                click.confirm("Set the present calibration aside?", err=True, abort=True)
            session.save(Calibration(), "set aside")
        steps: dict[str, Callable[[], None]] = {
            "names": lambda: session.name(session.left("names", ()), {}),
            "background": lambda: session.background(session.left("background", names)),
            "sensors": lambda: session.sensors(session.left("sensors", names), seconds),
            "projector": lambda: session.projectors(marks),
        }
        for number, (step, run) in enumerate(steps.items(), 1):
            is_left = bool(session.left(step, names))
            briefing = _BRIEFINGS[step] if is_left else f"Done: {step}."
            tell(f"\nStep {number} of {len(steps)}. {briefing}")
            if is_left:
                _run_step(session, run, yes)
                if not as_json:
                    print_step(session, step)
        found = check_acceptance(session.site_file, socket, is_patient=True)
        tell("")
        print_text(found, as_json, acceptance_text)
        write_handover(session.site_file, found, out)
    tell(f"\nThe report, a map and a backup are in {out}.")
    sys.exit(not found["accepted"])


def _run_step(session: "CalibrationSession", run: Callable[[], None], yes: bool) -> None:
    question = "Start?"
    while True:
        session.wait()
        if not (yes or click.confirm(question, default=True, err=True)):
            tell("Stopped. `tagfloor setup` goes on from here.")
            sys.exit(1)
        try:
            return run()
        except UserError as error:
            if yes:
                raise
            tell(f"That did not work: {error}")
            question = "Try again?"
