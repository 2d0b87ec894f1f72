import pytest

from appliance.errors import UserError
from appliance.storage.tracks_file import read_clips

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
    ],
)
def test_mistakes_name_their_line(read, text, cause):
    with pytest.raises(UserError, match=cause):
        read(text)
