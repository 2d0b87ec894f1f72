import pytest

from appliance.model.errors import UserError
from appliance.model.lessons import Step
from appliance.site.lessons import lessons_on_offer
from appliance.site.schema import REFERENCE_SITE
from appliance.storage.site.site_file import load_site, site_text

GOOD = site_text(REFERENCE_SITE)


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "site.toml").write_bytes(text.encode(encoding))
        return load_site(tmp_path / "site.toml")

    return load


def test_a_file_saved_on_windows_reads_the_same(load):
    assert load(GOOD.replace("\n", "\r\n"), "utf-8-sig") == REFERENCE_SITE


def test_every_error_is_given_at_once_with_key_value_and_remedy(load):
    text = """
        [field]
        size = [700, 600]
        [[sensors]]
        name = "a"
        postion = [1, 1, 5]
        [[sensors]]
        name = "a"
        position = [1, 1]
        rotation = [180, 0, 0]
        focal = "wide"
        [[sensors]]
        name = "../up"
        position = [1, nan, 5]
        [[projectors]]
        corners = [[0, 0], [1, 1], [1, 0], [0, 1]]
        [log]
        tracks = "yes"
    """
    with pytest.raises(UserError) as refusal:
        load(text)
    lines = [line.strip() for line in str(refusal.value).splitlines()[1:]]
    assert [line.partition(":")[0].partition(". ")[0] for line in lines] == [
        "field.size = [700, 600]",
        "sensors[1].position is missing",
        "sensors[1].postion = [1, 1, 5]",
        "sensors[2].position = [1, 1]",
        "sensors[2].rotation = [180, 0, 0]",
        'sensors[2].focal = "wide"',
        'sensors[3].name = "../up"',
        "sensors[3].position = [1, NaN, 5]",
        "projectors[1].corners = [[0, 0], [1, 1], [1, 0], [0, 1]]",
        'log.tracks = "yes"',
        'sensors.name = "a"',
    ]
    assert all("Give " in line or "Did you mean position?" in line for line in lines)


@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        ("", "utf-8", "field is missing"),
        ("field = 3\nsensors = [1]", "utf-8", "not a table"),
        (GOOD.replace("5.3", "5,3"), "utf-8", "too many values"),
        (GOOD.replace('"', "\N{LEFT DOUBLE QUOTATION MARK}"), "utf-8", "line"),
        (GOOD, "utf-16", "Save it as UTF-8"),
        ("#" * 2**21, "utf-8", "over 1 MB"),
    ],
    ids=lambda value: value[:12],
)
def test_other_mistakes_are_named(load, text, encoding, cause):
    with pytest.raises(UserError, match=cause):
        load(text, encoding)


def lesson(name, game='mode = "ball", minutes = 2.5'):
    return (
        f'\n[[lessons]]\nname = "{name}"\ngames = [{{{game}}}, {{mode = "statues", minutes = 1}}]\n'
    )


def test_a_lesson_is_found_however_its_name_was_typed_and_may_replace_a_shipped_one(load):
    site = load(GOOD + lesson("Cafe\u0301\u00a0club ") + lesson("20-Minutes"))
    offered = lessons_on_offer(site.lessons)
    assert list(offered) == ["café club", "20-minutes", "45-minutes"]
    assert offered["20-minutes"].steps == (Step("ball", 150, 30), Step("statues", 60, 0))
    assert load(site_text(site)) == site


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (lesson("a") + lesson("A "), 'lessons.name = "a": used 2 times'),
        (lesson(" "), "it is blank"),
        (lesson("a", 'mode = "bal", minutes = 2'), 'games[1].mode = "bal": there is no such mode'),
        (lesson("a", 'mode = "ball", minutes = 180'), "Give its length in minutes"),
        ('\n[game]\nrotation = ["ball", "ball"]', "a mode is in it twice"),
    ],
)
def test_a_wrong_lesson_is_refused_with_its_place_and_cause(load, text, cause):
    with pytest.raises(UserError) as refusal:
        load(GOOD + text)
    assert cause in str(refusal.value)
