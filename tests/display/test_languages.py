import ast
from itertools import combinations
from string import Formatter
from typing import get_args

import polib
import pytest

from appliance.display.floor.icons import icon_field, text_field
from appliance.display.floor.looks import PICTURES, colour_of
from appliance.display.floor.picture import FloorPicture
from appliance.display.languages import LOCALE
from appliance.faults.table import FAULTS, Shown
from appliance.model.modes import BUILT_IN
from appliance.model.scene import LOOKS
from appliance.site.display import Language
from tests.support.display.states import END, STATES
from tests.support.display.studio import site_with
from tests.support.display.words import Word, words_in

TRANSLATED = [code for code in get_args(Language) if code != "en"]


def english():
    marked = {
        node.args[0].value
        for file in LOCALE.parent.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "N_"
    }
    causes = {
        advice.cause
        for advice in FAULTS.values()
        if advice.severity == "down" and Shown.FLOOR in advice.shown
    }
    return marked | causes | set(BUILT_IN.values())


def fields(text):
    return {name for _, name, *_ in Formatter().parse(text) if name is not None}


def test_each_catalogue_has_just_the_floors_words_with_their_fields():
    assert sorted(file.stem for file in LOCALE.iterdir()) == sorted(TRANSLATED)
    wanted = english()
    for code in TRANSLATED:
        entries = polib.pofile(str(LOCALE / f"{code}.po")).translated_entries()
        assert {entry.msgid for entry in entries} == wanted
        assert all(fields(entry.msgid) == fields(entry.msgstr) for entry in entries)


def words_of(state, language):
    floor = FloorPicture(site_with(language=language))
    for t in (0, END - 2, END - 1, END - 0.3, END):
        floor.show(STATES[state](t))
        draw_list = floor.draw_list(t)
    return [
        word for word in words_in(draw_list) if word.text != "A"
    ]  # it goes where its child does


@pytest.mark.parametrize("language", get_args(Language))
def test_words_fit_the_field_and_are_large_enough_and_apart(language):
    shown = {state: words_of(state, language) for state in STATES}
    for words in shown.values():
        assert all(word.lies_within(Word("", 3.5 + 3j, 3.4 + 2.95j)) for word in words)
        assert all(2 * word.half.imag >= 0.13 for word in words), words
        assert not any(one.overlaps(other) for one, other in combinations(words, 2))
    headline = {"en": "Everyone OK?", "nl": "Iedereen in orde?", "es": "¿Todos bien?"}.get(language)
    texts = [word.text for word in shown["someone-down"]]
    assert headline in texts if headline else "Everyone OK?" not in texts


@pytest.mark.parametrize("letters", ["éß", "œ¿", "čő", "жλ"])
def test_letters_of_any_european_name_are_drawn_as_themselves(letters):
    first, second, missing = (text_field(letter)[0].tobytes() for letter in f"{letters}\ue000")
    assert len({first, second, missing}) == 3


def test_every_look_has_a_picture_of_its_own_and_comes_again_in_another_colour():
    assert len({icon_field(name)[0].tobytes() for name in PICTURES}) == LOOKS
    assert all(colour_of(look) != colour_of(look + LOOKS) for look in range(LOOKS))
