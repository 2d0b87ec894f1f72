import pytest

from appliance.model.errors import UserError
from appliance.model.headings import HeadingSample
from appliance.storage.recordings.gyro_file import NAME, append_samples, read_samples

SAMPLES = [HeadingSample(0, 1.5, -3.1), HeadingSample(14, 1.5, 0.25), HeadingSample(0, 1.54, 3.0)]


def test_appended_samples_come_back(tmp_path):
    append_samples(tmp_path, SAMPLES[:1])
    append_samples(tmp_path, SAMPLES[1:])
    assert list(read_samples(tmp_path)) == SAMPLES


def test_without_samples_there_is_no_file(tmp_path):
    append_samples(tmp_path, [])
    assert list(tmp_path.iterdir()) == list(read_samples(tmp_path)) == []


@pytest.mark.parametrize("zeros", [0, 500])
def test_a_file_torn_anywhere_can_be_read(tmp_path, zeros):
    append_samples(tmp_path, SAMPLES[:2])
    whole = (tmp_path / NAME).read_bytes()
    for size in range(len(whole)):
        (tmp_path / NAME).write_bytes(whole[:size] + bytes(zeros))
        ends = whole[: size + (not zeros)].count(b"\n")  # a row is whole without its line's end
        kept = SAMPLES[: max(ends - 1, 0)]
        assert list(read_samples(tmp_path)) == kept


@pytest.mark.parametrize(
    "row", [b"2,0", b"2,0,1,1", b"2,15,1", b"2,-1,1", b"nan,0,1", b"2,0,\xff", b"1,0,1", b"9" * 999]
)
def test_a_bad_row_is_named(tmp_path, row):
    append_samples(tmp_path, SAMPLES)
    with (tmp_path / NAME).open("ab") as file:
        file.write(row + b"\n")
    with pytest.raises(UserError, match=r"gyroscopes\.csv, line 5 "):
        list(read_samples(tmp_path))


def test_another_kind_of_file_is_refused(tmp_path):
    (tmp_path / NAME).write_text("t,id,x\n1,2,3\n")
    with pytest.raises(UserError, match="line 1 is not the header"):
        list(read_samples(tmp_path))
