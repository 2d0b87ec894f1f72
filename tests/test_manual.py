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


def test_the_reference_has_every_command_and_the_help_has_every_option():
    reference, real = prose(DOCS / "reference/commands.md"), dict(commands(main, "tagfloor"))
    listed = re.findall(r"`(.*?)`", " ".join(re.findall(r"^\| (`.*?) \|", reference, re.M)))
    assert {f"tagfloor {one}" for one in listed if one[0] != "-"} == set(real)
    for name, command in real.items():
        options = [one for one in command.params if isinstance(one, click.Option)]
        assert command.help and all(one.help and not one.hidden for one in options), name


def test_the_manual_names_only_real_options():
    params = (one for _, command in commands(main, "") for one in command.params)
    real = {"--help", "--version"}.union(*(one.opts + one.secondary_opts for one in params))
    for page in PAGES:
        assert set(re.findall(r"`(--[a-z-]+)", prose(page))) <= real, page


def test_the_manual_is_short():
    manual = (page for page in PAGES if page.name != "CONTRIBUTING.md")
    assert sum(len(page.read_text().split()) for page in manual) < 22_000


def test_the_reference_has_just_the_site_keys():
    first_cells = re.findall(r"^\| (`.*?) \|", prose(DOCS / "reference/site.md"), re.M)
    assert set(re.findall(r"`(.*?)`", " ".join(first_cells))) == set(site_keys())
