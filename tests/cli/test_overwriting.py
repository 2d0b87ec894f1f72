"""No command's output takes the place of data that cannot be made again."""

import shutil
from zipfile import ZipFile

import pytest

from appliance.model.errors import UserError
from appliance.site.schema import REFERENCE_SITE
from appliance.storage.files.overwriting import require_replaceable
from appliance.storage.models.activity import SHIPPED
from appliance.storage.site.backup import write_backup
from appliance.storage.site.site_file import site_text
from tests.support.real import tagfloor
from tests.support.stored import LOGS


@pytest.fixture
def site(tmp_path):
    (path := tmp_path / "site.toml").write_text(site_text(REFERENCE_SITE))
    return path


@pytest.mark.parametrize(
    "command",
    [["roles", LOGS, "--out"], ["report", LOGS, "--out"], ["activity", "label", LOGS, "--out"]],
)
@pytest.mark.parametrize(
    "text",
    [
        "Monday\r\nT;ID;X;Y;Role\r\n0;1;2;3;tagger",
        "start,end,activity\n",
        "my notes",
        "<!DOCTYPE html>\n<p>Home",
    ],
)
def test_other_data_is_refused_and_an_earlier_output_is_replaced(tmp_path, command, text):
    (out := tmp_path / "out").write_bytes(text.encode())
    assert "left as it is" in tagfloor(*command, out).stderr
    assert out.read_bytes() == text.encode()
    out.unlink()
    assert [tagfloor(*command, out).exit_code for _ in range(2)] == [0, 0]


def test_a_model_a_backup_and_plain_tracks_give_way_only_to_their_like(tmp_path, site):
    write_backup(site, backup := tmp_path / "hall.zip")
    (tracks := tmp_path / "tracks.csv").write_text("t,id,x,y,vx,vy,measured\n")
    model = shutil.copy(SHIPPED, tmp_path / "model")
    kinds = {backup: "a backup", tracks: "tracks from `track`", model: "an activity model"}
    for path, kind in kinds.items():
        require_replaceable(path, kind)
        for other in kinds.keys() - {path}:
            with pytest.raises(UserError, match=kind):
                require_replaceable(other, kind)
    assert "left as it is" in tagfloor("doctor", "--bundle", backup).stderr
    assert "left as it is" in tagfloor("roles", LOGS, "--out", site).stderr


def test_a_backup_keeps_a_different_one_of_its_name(tmp_path, site):
    first, backup = site.read_bytes(), tmp_path / "hall.zip"
    assert write_backup(site, backup) is write_backup(site, backup) is None
    site.write_bytes(first + b"# another hall\n")
    assert "is now" in tagfloor("calibrate", "backup", backup, "--site", site).stderr
    with ZipFile(f"{backup}.1") as kept, ZipFile(backup) as new:
        assert (kept.read("site.toml"), new.read("site.toml")) == (first, site.read_bytes())
