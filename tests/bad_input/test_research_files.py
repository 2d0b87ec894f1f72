"""Published tables, a review's edits and role models."""

import io

import numpy as np
import pytest
from hypothesis import strategies as st

import tagfloor
from appliance.analysis.review.workspace import Workspace
from appliance.storage.tables.frames import write_frame
from appliance.storage.tables.load_clips import load_clips
from tests.support.bad_input.damage import damaged, spoilt_json
from tests.support.bad_input.research import (
    spoilt_csv,
    use_clips,
    used_or_refused,
    with_an_array_changed,
)
from tests.support.stored import STORED

TRACKS = STORED / "tracks-1.csv"
MODEL = (STORED / "role-model-1.npz").read_bytes()

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def table(header, row, players=3):
    rows = [row(tick, n) for tick in range(8) for n in range(players)]
    return "".join(f"{line}\n" for line in (header, *rows)).encode()


LAYOUTS = [
    (
        table("frame,name,px,py,job", lambda k, n: f"{k},p{n},{n * 150 + k * 9},{n * 90},job{n}"),
        {"columns": {"t": "frame", "id": 2, "x": "px", "y": "py", "role": "job"}}
        | {"fps": 10, "unit": "cm", "tagger": "job0"},
    ),
    (table("t,ann_x,ann_y,bo_x,bo_y", lambda k, _: f"{k / 10},{k / 9:.2f},1,3,{k / 5}", 1), {}),
    (
        table("t,id,x,y", lambda k, n: f"2024-05-31 14:00:0{k}.5,{n},4.0000{n + k},52.0000{n}"),
        {"unit": "deg"},
    ),
    (table("t,id,x,y", lambda k, n: f"0:0{k}.5,{n},{n + k / 2},{n}"), {"drop_ids": ["2"]}),
    (table("# t id x y", lambda k, n: f"{k / 10} {n} {n + k / 9:.2f} {n}"), {}),
]


def spoilt_table(text, options):
    return st.tuples(spoilt_csv(text), st.just(options))


@used_or_refused(st.one_of(spoilt_table(*layout) for layout in LAYOUTS))
def test_a_spoilt_table_is_imported_as_usable_tracks_or_refused(folder, spoilt):
    (path := folder / "table.txt").write_bytes(spoilt[0])
    frame = tagfloor.import_tracks(path, **spoilt[1])
    assert np.isfinite(frame[["t", "x", "y"]].to_numpy()).all()
    write_frame(folder / "tracks.csv", frame)
    clips = load_clips(folder / "tracks.csv", with_roles="role" in frame)
    assert sum(len(clip.t) for clip in clips) == len(frame)
    use_clips(clips)


@used_or_refused(spoilt_json((STORED / "review-1.edits.json").read_bytes()))
def test_spoilt_edits_are_applied_or_refused_and_never_overwritten(folder, data):
    (path := folder / "a.edits.json").write_bytes(data)
    try:
        Workspace(load_clips(TRACKS), folder / "a.csv")
    finally:
        assert path.read_bytes() == data
    use_clips(load_clips(folder / "a.csv"))


@used_or_refused(with_an_array_changed(dict(np.load(io.BytesIO(MODEL)))) | damaged(MODEL))
def test_a_spoilt_role_model_is_used_or_refused(folder, data):
    (path := folder / "model.npz").write_bytes(data)
    guesses = tagfloor.roles(tagfloor.read_tracks(TRACKS), using=path)
    assert guesses["p_tagger"].between(0, 1).all()
