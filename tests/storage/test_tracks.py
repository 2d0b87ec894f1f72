import pytest

from appliance.model.errors import UserError
from appliance.storage.tables.tracks import read_clips

CLEAN = "t,id,x,y\n0.0,a,1.5,2\n0.5,a,2.5,3\n0.5,b,4,4\n"


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "tracks.csv").write_bytes(text.encode())
        (clip,) = read_clips(tmp_path / "tracks.csv", with_roles=True)
        return {n: path.tolist() for n, path in zip(clip.ids, clip.paths(), strict=True)}

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        "Monday's game\n\n" + CLEAN.replace(",", "\t") + "\t\t\t\n",
        'ID, T, note, X, Y\nb, 0.5, , 4, 4\na, 0.5, "one, two", 2.5, 3\n\na, 0, , 1.5, 2',
        CLEAN + "1,a,,\n1,b,NA,NA\n0.5,b,4,4\n",
        CLEAN.replace("\n", "\r"),
    ],
)
def test_files_as_people_save_them(read, text):
    assert read(text) == {"a": [[0, 1.5, 2], [0.5, 2.5, 3]], "b": [[0.5, 4, 4]]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("time,id,x,y\n0,1,1,1", "no header"),
        ("t,id,x,y\n", "no rows"),
        (CLEAN + "1,a,nan,2", "line 5: x is 'nan'"),
        (CLEAN + "1,a,1,5,2,5", "line 5 has more values"),
        (CLEAN + "1,,1,2", "line 5 has no id"),
        (CLEAN + "\n\n" * 600 + "1,a,one,2", "line 1205: x is 'one'"),
        (CLEAN + "0.5,b,4,5", "line 5 and line 4 disagree"),
        (CLEAN + '"1,200",a,1,2', "line 5: t is '1,200'"),
        ("t,id,x,y,role\n0,a,1,1,runner\n0,b,1,1,it", "line 3: role is 'it'"),
        ("session,t,id,x,y\none,0,a,1,1\n,1,a,1,1", "line 3 has no session"),
    ],
)
def test_mistakes_name_their_line(read, text, cause):
    with pytest.raises(UserError, match=cause):
        read(text)


def test_labels_stay_with_their_rows(tmp_path):
    (tmp_path / "tracks.csv").write_text(
        "Session;T;Id;X;Y;Role;Activity;Team\n"
        "b;1;10;0;0;TAGGER;Attack;red\na;0;2;0;0;;;\nB;1;2,0;0;0; Runner ;attack;blue\n"
    )
    first, second = read_clips(tmp_path / "tracks.csv", with_roles=True)
    assert (first.name, first.ids, first.role.tolist()) == ("b", ("2", "10"), [0, 1])
    assert (first.activity.tolist(), first.team.tolist()) == (["Attack"] * 2, ["blue", "red"])
    assert (second.role.tolist(), second.activity.tolist()) == ([-1], [""])
