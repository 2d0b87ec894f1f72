"""`tagfloor review`."""

import secrets
import signal
import socket
from contextlib import suppress
from pathlib import Path

import click

from appliance.cli.options import FILE_OR_FOLDER, FOLDER, NEW_FILE, require_analysis
from appliance.cli.output import progress, tell
from appliance.model.errors import UserError


@click.command(epilog="Example: tagfloor review monday.csv --recording monday")
@click.argument("tracks", type=FILE_OR_FOLDER)
@click.option("--recording", type=FOLDER, help="Show the tracks over this recording's height map.")
@click.option("--out", type=NEW_FILE, help="The corrected tracks.  [default: NAME.reviewed.csv]")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="0 takes any free one.")
def review(tracks: Path, recording: Path | None, out: Path | None, port: int) -> None:
    """Correct and label tracks in a browser, at the link that this prints.

    TRACKS is never changed. Edits are saved as they are made, and Ctrl-C ends the review.
    """
    require_analysis("review", "pandas")
    from appliance.analysis.review.height_map import HeightMap
    from appliance.analysis.review.server import Review
    from appliance.analysis.review.workspace import Workspace
    from appliance.behaviour.roles.preparing import prepare
    from appliance.storage.tables.load_clips import load_with_any_roles
    from appliance.system.web import guarded, serve

    if tracks.is_dir() and not out:
        raise UserError(f"{tracks} is a folder. Say where the corrected tracks go, with --out.")
    out = out or tracks.with_suffix(".reviewed.csv")
    if out.exists() and out.samefile(tracks):
        raise UserError(f"{out} is the input, and is left as it is. Choose another --out.")
    with progress("Looking for doubtful moments", None):
        clips = [one.clip for one in prepare(load_with_any_roles(tracks), str(tracks), None, False)]
        height_map = None
        if recording:
            from appliance.replay.tracking import open_recording

            if len(clips) > 1:
                raise UserError(f"{tracks} has several sessions, and a recording shows only one.")
            height_map = HeightMap(open_recording(recording, None), clips[0].times)
        workspace = Workspace(clips, out)
        pages = Review(workspace, height_map)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with socket.create_server(("127.0.0.1", port)) as listener, suppress(KeyboardInterrupt):
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        click.echo(f"http://127.0.0.1:{port}/{token}/")
        tell("Open that link in a browser. Ctrl-C ends the review.")
        serve(guarded(pages.routes(), (f"127.0.0.1:{port}", f"localhost:{port}"), token), listener)
    pages.export()
    tell(f"Saved {out}. Edits: {len(workspace.edits)}." if out.exists() else "Nothing was edited.")
