import re
from pathlib import Path
from typing import get_args

import click
import pytest

from appliance.cli import main
from appliance.site.schema import Site
from appliance.site.section import Section

ROOT = Path(__file__).resolve().parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(DOCS.rglob("*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.S | re.M)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def commands(command, name):
    if not isinstance(command, click.Group) or command.invoke_without_command:
        yield name, command
    for word, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{name} {word}")


def site_keys():
    for table, field in Site.model_fields.items():
        kinds = (field.annotation, *get_args(field.annotation))
        section = next((one for one in kinds if one in Section.__subclasses__()), None)
        yield from [f"{table}.{key}" for key in section.model_fields] if section else [table]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_anchors_resolve(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target), target
        if page.is_relative_to(DOCS):
            assert target.is_relative_to(DOCS), "the Debian package holds docs/ alone"


def test_every_page_and_picture_is_linked():
    linked = {target for page in PAGES for target, _ in links(page) if target != page}
    assert set(DOCS.rglob("*.*")) <= linked


def missing_options(reference):
    """Each must be in its command's row, in a table for that command, or in the shared table."""
    shared = re.search(r"\| Shared option .*?\n\n", reference, re.S)[0]
    tables = re.findall(r"^\| Option of (.*?) \|(.*?)(?:\n\n|\Z)", reference, re.S | re.M)
    for name, command in commands(main, "tagfloor"):
        rows = re.findall(rf"^\|[^|]*`{name}[ `].*", reference, re.M)
        rows += [table for head, table in tables if f"`{name.removeprefix('tagfloor ')}`" in head]
        named = set(re.findall(r"--[a-z-]+", " ".join([shared, *rows])))
        for option in (one for one in command.params if isinstance(one, click.Option)):
            if not named & {*option.opts, *option.secondary_opts}:
                yield name, option.opts[0]


def test_the_reference_has_every_command_and_option():
    reference = prose(DOCS / "reference/commands.md")
    real = dict(commands(main, "tagfloor"))
    assert set(re.findall(r"`(tagfloor(?: [a-z][a-z-]*)+)", reference)) == set(real)
    assert list(missing_options(reference)) == []
    cut = re.sub(r"(`tagfloor run`.*)`--seed`", r"\1", reference)
    assert list(missing_options(cut)) == [("tagfloor run", "--seed")]


def test_the_reference_has_just_the_site_keys():
    first_cells = re.findall(r"^\| (`.*?) \|", prose(DOCS / "reference/site.md"), re.M)
    assert set(re.findall(r"`(.*?)`", " ".join(first_cells))) == set(site_keys())
