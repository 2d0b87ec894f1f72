import ast
import re

import polib
import pytest

from appliance.display.floor.looks import PICTURES
from appliance.panel.page import LANGUAGES, LOCALE, STATIC


def english():
    page = (STATIC / "index.html").read_text()
    scripts = " ".join(file.read_text() for file in STATIC.glob("*.js"))
    return {
        *re.findall(r" data-t\b[^>]*>([^<]+)<", page),
        *re.findall(r'data-label="(.*?)"', page),
        *re.findall(r'\bt\(\s*"(.*?)"', scripts),
        *(
            node.args[0].value
            for node in ast.walk(ast.parse(STATIC.with_name("page.py").read_text()))
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "N_"
        ),
    }


@pytest.mark.parametrize("code", [one for one in LANGUAGES if one != "en"])
def test_each_catalogue_has_just_the_pages_words_with_their_fields(code):
    entries = polib.pofile(str(LOCALE / f"{code}.po")).translated_entries()
    assert {entry.msgid for entry in entries} == english()
    for entry in entries:
        assert re.findall(r"{\w+}", entry.msgid) == re.findall(r"{\w+}", entry.msgstr)
    (names,) = (entry for entry in entries if entry.msgid.startswith("Duck, "))
    assert len(set(names.msgstr.split(", "))) == len(PICTURES)
    for name, picture in zip(names.msgid.split(", "), PICTURES, strict=True):
        assert name.lower().replace(" ", "-") in picture


def test_no_script_writes_markup():
    for file in STATIC.glob("*.js"):
        assert not re.search(r"(inner|outer|Adjacent)HTML|document\.write", file.read_text())
