import csv
import io
import re
from html import escape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tagfloor
from appliance.analysis.report.study import SIMULATED
from appliance.training.games import play_games
from appliance.training.styles import PAPER_LIKE
from tests.cli.test_roles_and_report import run
from tests.support.roles import as_csv
from tests.support.stored import LOGS

FRAMES = np.arange(30)
TRUTH = pd.DataFrame(
    [(k / 10, name, 1 + n + k / 8, 5 - n - k / 16) for k in FRAMES for n, name in enumerate("ab")],
    columns=["t", "id", "x", "y"],
)
FRAMED = TRUTH.assign(t=np.repeat(FRAMES, 2))
WIDE = TRUTH.pivot(index="t", columns="id")


def text(frame, **options):
    return frame.to_csv(index=False, **options)


def scaled(frame, x, y, shift=0):
    return frame.assign(x=frame.x * x + shift, y=frame.y * y + shift)


def timed(pattern):
    return TRUTH.assign(t=[pattern.format(t) for t in TRUTH.t])


COUNTDOWN = TRUTH.assign(t=[f"11:{50 - t:04.1f}" for t in TRUTH.t])


def wide(*names):
    columns = [WIDE[axis, player] for player in "ab" for axis in "xy"]
    return pd.concat(columns, axis=1).to_csv(header=list(names))


PUBLISHED = {
    "frames and names": (
        text(FRAMED.set_axis(["Frame", "name", "px", "py"], axis=1)),
        "--columns t=frame,id=name,x=px,y=py --fps 10",
    ),
    "comments and spaces": (
        "# 10 fps, in 2 runs\n# t id x/cm y/cm\n"
        + text(scaled(FRAMED, 100, 100), sep=" ", header=False).replace(" ", "  ")
        + "# the end\n",
        "--columns x=x/cm,y=y/cm --fps 10 --unit cm",
    ),
    "no header": (text(FRAMED, sep="\t", header=False), "--columns t=1,id=2,x=3,y=4 --fps 10"),
    "ISO times": (text(timed("2024-05-31T14:00:{:04.1f}+02:00")), ""),
    "a clock": (text(timed("00:{:04.1f}")), ""),
    "a clock that counts down": (text(COUNTDOWN), "--columns t=-t"),
    "seconds that count down": (text(TRUTH.assign(left=720 - TRUTH.t)), "--columns t=-left"),
    "the newest rows first": (text(timed("2024-05-31 14:00:{:04.1f}")[::-1]), ""),
    "row names from R": (
        TRUTH.rename(str).to_csv(sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC),
        "",
    ),
    "decimal commas": ("Match 3\r\n\r\n" + text(TRUTH, sep=";", decimal=","), ""),
    "yards and a ball": (
        text(scaled(TRUTH, 1 / 0.9144, 1 / 0.9144)) + "0,Ball,1,1\n",
        "--unit yd --drop-id ball",
    ),
    "a column of units": (text(scaled(TRUTH, 100, 100).assign(units="cm")), "--unit cm"),
    "an origin": (text(scaled(TRUTH, 1000, 1000, -9000)), "--unit mm --origin -9000,-9000"),
    "shares": (text(scaled(TRUTH, 1 / 28, 1 / 15)), "--scale 28x15"),
    "degrees": (text(scaled(TRUTH, 2 / 111195, 1 / 111195, 60)), "--unit deg --origin 60,60"),
    "pairs": (wide("a_x", "a_y", "b X", "b Y"), ""),
    "pairs, axis first": (wide("x_a", "y_a", "xb", "yb"), ""),
    "pairs with velocities": (
        text(pd.read_csv(io.StringIO(wide("a_x", "a_y", "b_x", "b_y"))).assign(a_vx=1, a_vy=0)),
        "",
    ),
    "titles with numbers": ("Recorded 31 May 2024\nSampled at 10 Hz\n" + text(TRUTH), ""),
    "pairs with blanks": (",1,,2,\n" + wide("a", "", "b", ""), ""),
    "a row of units": (text(TRUTH).replace("\n", "\n(s),-,(m),(m)\n", 1), ""),
    "letter case": (text(TRUTH).replace("\n2.0,a", "\n2.0,A"), ""),
}


@pytest.fixture
def paths(tmp_path):
    return tmp_path / "given.txt", tmp_path / "tracks.csv"


@pytest.mark.parametrize("name", PUBLISHED)
def test_published_tables_give_the_same_tracks(paths, name):
    given, out = paths
    given.write_text(PUBLISHED[name][0])
    run("import", given, "--out", out, *PUBLISHED[name][1].split())
    pd.testing.assert_frame_equal(tagfloor.read_tracks(out), TRUTH, check_dtype=False, atol=1e-3)


@pytest.mark.parametrize("command", ["roles", "report", "activity label", "import", "review"])
@pytest.mark.parametrize(
    ("table", "option"),
    [
        (FRAMED, "--fps"),
        (scaled(TRUTH, 1 / 28, 1 / 15), "--scale"),
        (scaled(TRUTH, 1e-5, 1e-5, 52), "--unit deg"),
        (scaled(TRUTH, 100, 100), "--unit"),
        (TRUTH.assign(units="ft"), "--unit"),
        (TRUTH.rename(columns={"id": "name"}), "--columns"),
    ],
)
def test_an_ambiguous_file_is_refused_with_the_option_that_settles_it(
    paths, command, table, option
):
    paths[0].write_text(text(table))
    assert option in run(*command.split(), paths[0], "--out", paths[1], status=2).stderr
    assert not paths[1].exists()


def laps(width, depth, speed):
    """Two players run an ellipse that fills this field, and the tracker swaps them now and then."""
    t = np.repeat(np.arange(1500) / 10, 2)
    ids = np.tile([0, 1], 1500)
    turn = 2 * speed * t / width + np.pi * (ids + t // 7)
    x, y = width * (1 + np.cos(turn)) / 2, depth * (1 + np.sin(turn)) / 2
    return pd.DataFrame({"t": t, "id": ids, "x": x, "y": y})


@pytest.mark.parametrize(
    ("width", "depth", "speed", "option"),
    [
        (94, 50, 5 / 0.3048, "--unit ft"),
        (120, 53.3, 5, "--unit yd"),
        (80, 120, 3, "--unit yd"),
        (100, 100, 5, "--scale 1.05x0.68"),
        (105, 68, 10, None),
        (91, 55, 5, None),
    ],
)
def test_feet_yards_and_per_cents_are_noticed_but_sprints_and_swaps_pass(
    paths, width, depth, speed, option
):
    paths[0].write_text(text(laps(width, depth, speed)))
    if option:
        assert option in run("roles", paths[0], status=2).stderr
        assert option in run("import", paths[0], "--out", paths[1], status=2).stderr
    for stated in {option or "", "--unit m"}:
        run("import", paths[0], "--out", paths[1], *stated.split())
        assert len(tagfloor.read_tracks(paths[1])) == 3000


def test_ids_that_numpy_saved_are_whole_numbers(paths):
    np.savetxt(paths[0], FRAMED.assign(id=np.tile([1, 12], 30)))
    options = ["--columns", "t=1,id=2,x=3,y=4", "--fps", "10", "--drop-id", "1"]
    run("import", paths[0], "--out", paths[1], *options)
    assert set(tagfloor.read_tracks(paths[1]).id) == {"12"}


def test_a_title_that_names_another_unit_is_believed(paths):
    paths[0].write_text("Match 3, camera at 530 cm\n" + text(TRUTH))
    run("roles", paths[0])
    paths[0].write_text("Match 3, units: yards\n" + text(TRUTH))
    assert "--unit" in run("roles", paths[0], status=2).stderr


def test_the_demo_follows_no_file_of_frame_numbers(paths):
    paths[0].write_text(text(FRAMED))
    assert "--fps" in run("demo", "--follow", paths[0], "--out", paths[1], status=2).stderr


def test_units_that_were_stated_are_believed_afterwards(paths):
    paths[0].write_text(text(scaled(FRAMED, 0.1, 0.1)))
    run("import", paths[0], "--out", paths[1], "--fps", 1, "--unit", "m")
    run("roles", paths[1])
    assert len(tagfloor.roles(tagfloor.read_tracks(paths[1]))) == len(TRUTH)


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        (text(TRUTH) + "9,a,one,2\n", "", "line 62: x is 'one'"),
        (text(TRUTH) + "0,a,7,7\n", "", "disagree about id a"),
        (text(TRUTH, sep=" ") + "9 a 2\n", "", "line 62 does not have 4 values"),
        (text(TRUTH), "--drop-id puck", "no id 'puck'"),
        (text(TRUTH), "--columns time=t", "Choose among"),
        (text(timed("05/06/2024 14:00:{:04.1f}")), "", "Give ISO times"),
        (text(TRUTH.rename(columns={"x": "x_ft"})), "--columns x=x_ft", "Give --unit"),
        (text(TRUTH).replace("\n", "\ns,,ft,ft\n", 1), "", "Give --unit"),
        ("# Positions in feet\n" + text(TRUTH), "", "says 'Positions in feet'"),
        (text(TRUTH.rename(columns={"x": "x (%)"})), "--columns x=3", "--scale"),
        (text(TRUTH.assign(t=1 + FRAMED.t / 1000)), "--fps 10", "thousands separator"),
        (text(TRUTH, sep=";", decimal=",", float_format="%.3f"), "--unit mm", "thousands"),
        (text(TRUTH) + "87,Total,160,200\n", "", "row of totals"),
        (text(COUNTDOWN), "", "--columns t=-t"),
        (text(TRUTH.assign(left=720 - TRUTH.t)), "--columns t=left", "--columns t=-left"),
        ("t,who,pos_x,pos_y,vel_x,vel_y\n0,a,1,1,0,0\n1,a,2,1,1,0\n", "--columns id=who", "x=NAME"),
        (text(TRUTH.assign(role=["taggr", *["runner"] * (len(TRUTH) - 1)])), "", "'taggr'"),
        (text(TRUTH) + "9,a,1e308,1\n", "--unit cm", "x is '1e+308'"),
        ("t,id,x,y\n0,a,4.1,\n1,a,4.2,\n", "--unit deg", "no row"),
        ("", "", "no rows"),
    ],
)
def test_mistakes_are_named(paths, table, options, cause):
    paths[0].write_text(table)
    assert cause in run("import", paths[0], "--out", paths[1], *options.split(), status=2).stderr


@pytest.mark.parametrize("pattern", ["%M:%S.%f", "%H:%M:%S.%f"])
@pytest.mark.parametrize("order", ["t", "id"])
def test_a_clock_goes_on_through_the_hour_and_through_midnight(paths, pattern, order):
    rows = TRUTH.sort_values(order, kind="stable")
    times = pd.Timestamp("2024-05-31 23:59:59") + pd.to_timedelta(rows.t, "s").dt.round("ms")
    paths[0].write_text(text(rows.assign(t=times.dt.strftime(pattern))))
    found = tagfloor.import_tracks(paths[0])
    found["t"] -= found.t.min()
    pd.testing.assert_frame_equal(found, TRUTH, check_dtype=False, atol=1e-3)


@pytest.mark.parametrize("other", ["sheep", ""])
def test_instants_without_roles_stay_unlabelled_and_are_not_scored(paths, other):
    roles = TRUTH.id.map({"a": "dog", "b": other}).where(TRUTH.t < 1, "")
    paths[0].write_text(text(TRUTH.assign(role=roles)))
    run("import", paths[0], "--out", paths[1], "--tagger", "dog")
    assert tagfloor.read_tracks(paths[1]).role.tolist() == ["tagger", "runner"] * 10 + [""] * 40
    assert "of the frames with roles (10)" in run("roles", paths[1]).stdout


def test_an_import_can_be_redone_but_takes_no_labels_away(paths):
    paths[0].write_text(text(TRUTH))
    for options in ([], ["--tagger", "a"], ["--tagger", "b"]):
        run("import", paths[0], "--out", paths[1], *options)
    assert "'role'" in run("import", paths[0], "--out", paths[1], status=2).stderr
    assert "role" in tagfloor.read_tracks(paths[1])


def test_a_missing_column_is_named_and_the_input_is_kept(paths):
    paths[0].write_text(text(TRUTH.drop(columns="y")))
    assert "y is missing" in run("roles", paths[0], status=2).stderr
    assert "is the input" in run("import", paths[0], "--out", paths[0], status=2).stderr


def test_the_api_answers_each_row_as_the_command_does(paths):
    paths[0].write_text(as_csv(play_games([PAPER_LIKE] * 2, 3, 8, 200).clips))
    run("roles", paths[0], "--out", paths[1])
    tracks, expected = pd.read_csv(paths[0]), pd.read_csv(paths[1])
    gap = tracks.head(1).assign(x=np.nan, y=np.nan).set_axis([-1])
    untidy = pd.concat([tracks.sample(frac=1, random_state=0), tracks.head(3), gap])
    found = tagfloor.roles(untidy)
    assert found.index.equals(untidy.index) and found.guess[-1] == ""
    rows = found.index[:-1]
    assert found.p_tagger[:-1].tolist() == pytest.approx(expected.p_tagger[rows].tolist(), abs=1e-4)
    assert found.guess[:-1].tolist() == expected.guess[rows].tolist()
    with pytest.raises(tagfloor.UserError, match="no role model 'Temporal'"):
        tagfloor.roles(tracks, "Temporal")
    with pytest.raises(tagfloor.UserError, match="two numbers"):
        tagfloor.roles(tracks, field="7x6")
    with pytest.raises(tagfloor.UserError, match="no activity model 'SVM'"):
        tagfloor.train_activity(tracks, paths[1].with_suffix(".npz"), "SVM")


def test_a_report_on_a_simulated_logs_dataframe_still_says_that_it_is_simulated(tmp_path):
    tagfloor.report(tagfloor.read_tracks(LOGS), out=tmp_path / "page.html")
    assert escape(SIMULATED)[:30] in (tmp_path / "page.html").read_text()


def test_the_api_tracks_a_recording_as_the_command_does(paths):
    run("track", LOGS.with_name("recording-1"), "--out", paths[1])
    found, expected = tagfloor.track(LOGS.with_name("recording-1")), pd.read_csv(paths[1])
    assert list(found) == list(expected)
    assert found.x.tolist() == pytest.approx(expected.x.tolist(), abs=1e-3)


def test_the_manuals_example_runs(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs/analysis.md").read_text()
    (tmp_path / "tracks.csv").write_text(as_csv(play_games([PAPER_LIKE] * 4, 3, 6, 200).clips))
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", manual, re.S)[1], names := {})
    assert (names["guesses"].guess == names["rest"].role).mean() > 0.8
    assert len(names["numbers"]["players"]) == 12 and len(names["labels"]) == 4 * 120
