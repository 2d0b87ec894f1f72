"""The `tagfloor` command. Each subcommand imports its work when run, so that help is instant."""

import logging
import os
from typing import Any

import click

from appliance.cli.activity import activity
from appliance.cli.calibrate import calibrate
from appliance.cli.demo import demo
from appliance.cli.detect import detect
from appliance.cli.game import game
from appliance.cli.gyro import gyro
from appliance.cli.health import doctor, faults, snapshot, status
from appliance.cli.hours import hours
from appliance.cli.importing import import_table
from appliance.cli.logs import logs
from appliance.cli.nodes import node, relay
from appliance.cli.panel import panel
from appliance.cli.plan import plan
from appliance.cli.recording import record, track
from appliance.cli.report import report
from appliance.cli.review import review
from appliance.cli.roles import fit_roles, roles
from appliance.cli.services import display, run, venue
from appliance.cli.setup import setup
from appliance.model.errors import UserError

_PUBLIC = ("plan", "calibrate", "venue")  # others read site files, backups and the metrics


class _Mistake(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise _Mistake(str(error)) from None
        except ModuleNotFoundError as error:
            raise _Mistake(
                f"this command needs {error.name}, which is not installed. If this computer is a "
                "node, run it on the box."
            ) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
            raise _Mistake(f"{cause}. Check the path, its permissions and the disk.") from None


@click.group(
    cls=_Commands,
    commands=[
        *(demo, run, display, venue, panel, game, hours),
        *(plan, setup, calibrate, node, relay),
        *(status, faults, doctor, snapshot, logs, gyro),
        *(record, detect, track, import_table, review, roles, fit_roles, activity, report),
    ],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
    epilog="Example: tagfloor demo",
)
@click.version_option(package_name="tagfloor")
@click.pass_context
def main(context: click.Context) -> None:
    """Interactive tag on a projected floor, tracked by ceiling depth cameras."""
    # Most outputs show children or their paths, so none is open to other users by default.
    usual = os.umask(0o007)
    os.umask(usual if context.invoked_subcommand in _PUBLIC else usual | 0o007)
    context.call_on_close(lambda: os.umask(usual))
    logging.basicConfig(format="%(message)s")
    logging.getLogger("appliance").setLevel(logging.INFO)
