"""The floor's words in each language, from the gettext catalogues in the folder locale."""

import gettext
from functools import cache
from io import BytesIO
from pathlib import Path

import polib

LOCALE = Path(__file__).with_name("locale")


def N_(english: str) -> str:
    """Marks words for the catalogues. They are translated when they are drawn."""
    return english


def translate(english: str, language: str) -> str:
    return english if language == "en" or not english else _catalogue(language).gettext(english)


@cache
def _catalogue(language: str) -> gettext.GNUTranslations:
    return gettext.GNUTranslations(
        BytesIO(polib.pofile(str(LOCALE / f"{language}.po")).to_binary())
    )
