import csv
import io
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.behaviour.activity.dst import stepped
from appliance.behaviour.activity.from_clips import play_of
from appliance.model.errors import UserError
from appliance.storage.tables.labels import with_labels
from appliance.storage.tables.tracks import parse_clips, read_clips
from tests.support.bad_input.damage import refusal
from tests.support.bad_input.research import spoilt_csv, use_clips, used_or_refused
from tests.support.handball import match
from tests.support.stored import STORED

TRACKS = "session,t,id,x,y,role,activity,team\n" + "".join(
    f"{session},{tick / 10},{n},{n + tick / 9:.2f},{n * 1.5},{role},{doing},red\n"
    for session, doing in (("a", "attack"), ("b", "rest"))
    for tick in range(6)
    for n, role in enumerate(("tagger", "runner", "frozen"))
)
LABELS = b"session,start,end,activity\na,0,0.2,run\na,0.2,0.4,rest\nb,0.1,9,run\n"
CLIPS = parse_clips(Path("tracks.csv"), TRACKS, False)

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("typed") / "typed.csv"


@used_or_refused(spoilt_csv(TRACKS.encode()), st.booleans())
def test_spoilt_tracks_are_used_or_refused(folder, data, clean):
    (path := folder / "tracks.csv").write_bytes(data)
    use_clips(read_clips(path, with_roles=True), clean)


@given(
    st.dictionaries(
        st.tuples(
            st.integers(-(10**9), 10**9), st.text('ab,;" \né', max_size=4).map("<{}>".format)
        ),
        st.tuples(*[st.floats(-1e6, 1e6)] * 2),
        min_size=1,
        max_size=8,
    ),
    st.sampled_from([",.", ";,", "\t."]),
)
def test_tracks_come_back_as_they_were_written(places, marks):
    rows = {(t / 1000, name, x, y) for (t, name), (x, y) in places.items()}
    text = io.StringIO()
    writer = csv.writer(text, delimiter=marks[0])
    writer.writerow(["t", "id", "x", "y"])
    writer.writerows([str(cell).replace(".", marks[1]) for cell in row] for row in rows)
    (clip,) = parse_clips(Path("tracks.csv"), text.getvalue(), False)
    names = [clip.ids[player] for player in clip.player]
    assert set(zip(clip.t, names, *clip.xy.T, strict=True)) == rows


@used_or_refused(spoilt_csv(LABELS))
def test_spoilt_labels_are_used_or_refused(folder, data):
    (path := folder / "labels.csv").write_bytes(data)
    labelled = with_labels(CLIPS, path)
    assert any(clip.activity.any() for clip in labelled)
    assert [len(play_of(clip).labels) for clip in labelled] == [6, 6]


@given(st.lists(st.sampled_from(["", "run", "rest"]), min_size=6, max_size=6).filter(any))
def test_labels_come_back_from_their_spans(path, labels):
    spans = "".join(f"{t - 0.2},{t + 0.8},{name}\n" for t, name in enumerate(labels) if name)
    path.write_text("start,end,activity\n" + spans)
    assert with_labels([match(0, 6, rate=1, players=1)], path)[0].activity.tolist() == labels


def test_an_open_quote_does_not_swallow_the_rows_after_it():
    with pytest.raises(UserError, match="quotes"):
        parse_clips(Path("a.csv"), 't,id,x,y,note\n0,a,1,1,"tall\n1,a,2,2,\n', False)


def test_times_that_differ_by_rounding_are_one_instant():
    (clip,) = parse_clips(Path("a.csv"), f"t,id,x,y\n0.3,a,1,1\n{0.1 + 0.2},b,2,2\n", False)
    assert clip.times.tolist() == [0.3]


def test_two_rows_a_year_apart_are_not_filled_in():
    text = "t,id,x,y,activity\n0,a,1,1,run\n31536000,a,1,1,run\n"
    play = play_of(*parse_clips(Path("a.csv"), text, False))
    assert [len(stepped(play, *span, 0.04)) for span in play.segments()] == [1, 1]


def rows(count, row):
    return lambda: "t,id,x,y,session\n" + "".join(f"{row(n)}\n" for n in range(count))


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (lambda: "t,id,x,y\n" + "\n" * 15_000_000, [], "15,000,000 lines"),
        (lambda: "t,id,x,y\n" + "," * 100_000, [], "32 kB"),
        (lambda: "t,id,x,y" + "," * 1000 + "\n", [], "1000 columns"),
        (rows(20_001, lambda n: f"0,a,1,1,{n}"), [], "limit is 20,000"),
        (rows(20_000, lambda n: f"{n / 1e5},{n % 10_000},1,1"), [], "limit is 200"),
        (rows(2, lambda n: f"{n * 31_536_000},a,1,1"), [], "t in seconds"),
        (rows(9, lambda n: f"{n / 1e6},a,1,1"), ["--clean"], "1000 a second"),
        (rows(9000, lambda n: f"{n // 3 * 2.9 + n % 3 / 1000},a,1,1"), ["--clean"], "mostly gaps"),
    ],
)
def test_small_tracks_that_ask_for_huge_work_are_refused(path, text, options, cause):
    path.write_text(text())
    assert cause in refusal("roles", path, *options)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (rows(9, lambda n: f"{40 * n},a,1,1"), "t in seconds"),
        (rows(101, lambda n: f"0,{n},1,1"), "limit is 100"),
    ],
)
def test_activity_has_limits_of_its_own(path, text, cause):
    path.write_text(text())
    assert cause in refusal("activity", "label", path, "--out", path.with_name("out"))


def test_huge_files_are_refused(tmp_path):
    huge, train = tmp_path / "huge.csv", ["activity", "train", "--out", tmp_path / "out"]
    huge.touch()
    os.truncate(huge, 10 << 30)
    assert "over 256 MB" in refusal("roles", huge)
    assert "over 16 MB" in refusal(*train, STORED / "tracks-1.csv", "--labels", huge)
