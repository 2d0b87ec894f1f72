from dataclasses import replace

import numpy as np
import pytest

from appliance.analysis.review.doubts import find_doubts
from appliance.analysis.review.edits import Edit, finished
from appliance.analysis.review.workspace import Workspace
from appliance.model.clips import TAGGER, UNKNOWN
from appliance.model.errors import UserError
from appliance.storage.tables.tracks import read_clips
from appliance.training.games import play_games
from appliance.training.styles import paper_like
from tests.support.swaps import with_swaps


@pytest.fixture(scope="module")
def clip():
    return replace(play_games([paper_like(8)], 8, 40, 200).clips[0], role=None, source=None)


@pytest.fixture
def workspace(clip, tmp_path):
    return Workspace([clip], tmp_path / "out.csv")


def edit(kind, *ids, **more):
    return Edit(session=0, kind=kind, ids=ids, **more)


def test_swaps_are_among_the_first_doubts(clip):
    swapped, times = with_swaps(clip, 10, 200)
    assert len({*times} & {one.t for one in find_doubts(swapped)[:20]}) >= 9


def test_a_split_is_a_doubt_and_a_join_mends_it(clip, workspace):
    workspace.add(edit("split", "3", start=20))
    split = finished(workspace.clips[0])
    (doubt,) = (one for one in find_doubts(split) if one.kind == "break")
    assert (doubt.t, [split.ids[split.player[row]] for row in doubt.rows]) == (20, ["3", "9"])
    with pytest.raises(UserError, match="two people"):
        workspace.add(edit("join", "2", "9"))
    workspace.add(edit("join", "9", "3"))
    assert np.array_equal(workspace.clips[0].player, clip.player)


def test_no_role_is_known_once_the_taggers_track_has_ended(workspace):
    for one in edit("delete", "2", start=30), edit("tagger", "1"), edit("tagger", "2", start=10):
        workspace.add(one)
    marked = finished(workspace.clips[0])
    assert marked.t[(marked.role == TAGGER) & (marked.player == 0)].max() < 10
    assert {*marked.role[marked.t >= 30]} == {UNKNOWN} and UNKNOWN not in marked.role[marked.t < 29]


def test_an_activity_goes_to_the_team_that_has_labels(clip, tmp_path):
    team = np.array(["blue", "red"], object)[clip.player % 2]
    labelled = replace(
        clip, team=team, activity=np.where(team == "red", "rest", "NA").astype(object)
    )
    (workspace := Workspace([labelled], tmp_path / "out.csv")).add(
        edit("activity", start=0, end=5, activity="run")
    )
    assert {*team[workspace.clips[0].activity == "run"]} == {"red"}


def test_labels_are_saved_and_a_later_review_can_undo_them(clip, workspace):
    for one in (
        edit("tagger", "1", start=1),
        edit("tagger", "2", start=10, end=20),
        edit("activity", start=0, end=5, activity="=warm, up"),
        edit("delete", "8"),
    ):
        workspace.add(one)
    later = Workspace([clip], workspace.out)
    (saved,) = read_clips(later.out, True)
    assert saved.ids == clip.ids[:7]
    assert saved.role.reshape(-1, 7)[[0, 100, 300], :3].tolist() == [[-1] * 3, [1, 0, 0], [0, 1, 0]]
    assert {*saved.activity[saved.t <= 5]} == {"'=warm, up"} and not saved.activity[
        saved.t > 5
    ].any()
    later.undo()
    later.export()
    assert read_clips(later.out)[0].ids == clip.ids
    with pytest.raises(UserError, match="Something else changed"):
        workspace.add(edit("delete", "1"))
    with pytest.raises(UserError, match="other tracks"):
        Workspace([clip.take(clip.t < 9)], later.out)


def test_a_file_that_no_review_made_is_kept(clip, tmp_path):
    (tmp_path / "out.csv").write_text("mine")
    with pytest.raises(UserError, match="left as it is"):
        Workspace([clip], tmp_path / "out.csv")
