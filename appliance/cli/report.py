"""`tagfloor report`."""

import json
from dataclasses import replace
from pathlib import Path

import click

from appliance.cli.options import (
    FILE_OR_FOLDER,
    NEW_FILE,
    NEW_FOLDER,
    clean_option,
    field_option,
    json_option,
    require_analysis,
)
from appliance.cli.output import progress, tell
from appliance.model.errors import UserError
from appliance.storage.files.overwriting import require_replaceable


@click.command(epilog="Example: tagfloor report demo-out/game-000001 --out report.html")
@click.argument("inputs", metavar="TRACKS_OR_LOG...", type=FILE_OR_FOLDER, nargs=-1, required=True)
@click.option("--out", type=NEW_FILE, required=True, help="The page to write.")
@click.option("--numbers", type=NEW_FILE, help="Also save its numbers, as FILE.json or FILE.csv.")
@click.option("--figures", "folder", type=NEW_FOLDER, help="Also save each figure here, as SVG.")
@json_option
@field_option
@clean_option
def report(
    inputs: tuple[Path, ...],
    out: Path,
    numbers: Path | None,
    folder: Path | None,
    as_json: bool,
    field: tuple[float, float] | None,
    clean: bool,
) -> None:
    """Write one self-contained page of plots about these games.

    Each input is a tracks file, a game log, a folder of those or an export.
    """
    require_analysis("report", "jinja2", "matplotlib")
    from appliance.analysis.report.numbers import save_numbers
    from appliance.analysis.report.study import Study
    from appliance.behaviour.roles.preparing import prepare
    from appliance.storage.tables.load_clips import load_clips

    if out.suffix.lower() == ".pdf":
        raise UserError("a report is a web page. Give FILE.html, and print that for a PDF.")
    require_replaceable(out, "a page")
    if numbers:
        if numbers.suffix.lower() not in (".json", ".csv"):
            raise UserError(f"--numbers {numbers} is neither FILE.json nor FILE.csv. Rename it.")
        require_replaceable(numbers, "a report's figures")
    paths = list({path.resolve(): path for path in inputs}.values())
    # A page is passed around, so it names no folders unless it must tell inputs apart.
    names = [path.resolve().name for path in paths]
    names = names if len(set(names)) == len(names) else [str(path) for path in paths]
    study = Study()
    with progress("Analysing", len(paths) + 0.2) as on_progress:
        for done, (path, name) in enumerate(zip(paths, names, strict=True)):
            clips = load_clips(path, with_roles=True, keep_empty=True)
            for number, game in enumerate(prepare(clips, str(path), field, clean), 1):
                is_ambiguous = len(paths) > 1 and game.clip.name != path.resolve().name
                label = name if len(paths) > 1 else game.clip.name
                if is_ambiguous and game.clip.name:
                    label = f"{name}: {game.clip.name}"
                study.add(game._replace(clip=replace(game.clip, name=label)))
                on_progress(done + number / len(clips))
        page = study.page(names, clean)
    page.save(out)
    if folder:
        page.save_charts(folder)
    if numbers:
        save_numbers(numbers, study.tables())
    if as_json:
        click.echo(json.dumps(study.tables(), indent=2))
    tell(f"Saved {out}")
