"""The page's files, and its words and pictures: those of the floor, and its own."""

import base64
import hashlib
import html
import re
from functools import cache
from pathlib import Path
from typing import get_args

import polib
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Route

from appliance.display.floor import looks, palette
from appliance.display.languages import N_, translate
from appliance.model.modes import MODES, mode_icon
from appliance.model.scene import LOOKS
from appliance.site.display import Language

STATIC, LOCALE = (Path(__file__).with_name(name) for name in ("static", "locale"))
LANGUAGES: tuple[str, ...] = get_args(Language)

_UNPAIRED = N_("This phone is not paired")
_SPENT = N_("This code has been used, or is too old")
_HOW_TO_PAIR = N_(
    "Hold the presenter's Back button for three seconds, and scan the code on the floor. Or ask "
    "your technician for a code."
)
_STYLE = """
:root { color-scheme: light dark; font: 1.1rem/1.5 system-ui, sans-serif }
body { margin: 20vh auto 0; padding: 0 1.5rem; max-width: 26rem }
h1 { font-size: 1.5rem; line-height: 1.2 }
"""
_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()


def page_routes() -> list[BaseRoute]:
    fonts = {family: looks.icon_font_file(family) for family in looks.ICON_FAMILIES}
    fonts["rounded"] = looks.packaged_file(*looks.ROUNDED_FONT)
    return [
        _file("/", STATIC / "index.html"),
        *(_file(f"/{file.name}", file) for file in STATIC.iterdir() if file.suffix != ".html"),
        *(_file(f"/{name}.ttf", Path(file), hours=24) for name, file in fonts.items()),
        Route("/catalogue.json", _catalogue_route),
    ]


def _file(url: str, file: Path, hours: int = 0) -> Route:
    headers = {"cache-control": f"private, max-age={hours * 3600}"} if hours else None

    async def send(_: Request) -> Response:
        return FileResponse(file, headers=headers)

    return Route(url, send)


async def _catalogue_route(_: Request) -> Response:
    return JSONResponse(_catalogue())


@cache
def _catalogue() -> dict[str, object]:
    """All languages at once, so that the page can still speak when its connection is lost."""
    sources = " ".join(file.read_text() for file in STATIC.iterdir())
    icons = {
        *re.findall(r'"((?:fa|md):[a-z-]+)"', sources),
        *looks.PICTURES,
        *map(mode_icon, MODES),
    }
    return {
        "words": {
            code: {title: translate(title, code) for title in MODES.values()} | _words(code)
            for code in LANGUAGES
        },
        "modes": [{"name": one, "title": MODES[one], "icon": mode_icon(one)} for one in MODES],
        "icons": {name: looks.icon_letters(name[:2])[name[3:]] for name in icons},
        "teams": {team: _css(colour) for team, colour in palette.TEAMS.items()},
        "looks": [
            {"icon": looks.PICTURES[look % LOOKS], "colour": _css(looks.colour_of(look))}
            for look in range(LOOKS * len(palette.PLAYERS))
        ],
    }


def _css(colour: palette.Colour) -> str:
    return "#" + bytes(round(255 * part) for part in colour).hex()


@cache
def _words(language: str) -> dict[str, str]:
    if language == "en":
        return {}
    entries = polib.pofile(str(LOCALE / f"{language}.po")).translated_entries()
    return {entry.msgid: entry.msgstr for entry in entries}


def unpaired_page(accepted_languages: str, had_code: bool) -> Response:
    """It is whole in itself, since a stranger gets no other file."""
    wished = (one.strip()[:2].lower() for one in accepted_languages.split(","))
    language = next((one for one in wished if one in LANGUAGES), "en")
    heading, advice = (
        html.escape(_words(language).get(english, english))
        for english in (_SPENT if had_code else _UNPAIRED, _HOW_TO_PAIR)
    )
    page = (
        f'<!DOCTYPE html><html lang="{language}"><meta charset="utf-8"><title>tagfloor</title>'
        f'<meta name="viewport" content="width=device-width"><style>{_STYLE}</style>'
        f"<main><h1>{heading}</h1><p>{advice}</p></main></html>"
    )
    policy = f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; frame-ancestors 'none'"
    return HTMLResponse(
        page, 401, {"content-security-policy": policy, "www-authenticate": "Bearer"}
    )
