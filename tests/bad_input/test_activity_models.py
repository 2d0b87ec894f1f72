import io
import os
import struct
import zipfile

import numpy as np
import pytest
from hypothesis import strategies as st

from appliance.behaviour.activity import invariant, labelling, svm
from appliance.behaviour.activity.from_clips import play_of
from appliance.model.errors import UserError
from appliance.storage.models.activity import load_model, save_model
from appliance.storage.tables.tracks import read_clips
from tests.support.bad_input.damage import damaged, refusal
from tests.support.bad_input.research import used_or_refused, with_an_array_changed
from tests.support.stored import MODELS

FILES = {kind: (MODELS / f"{kind}.npz").read_bytes() for kind in ("svm", "dst", "invariant")}
ARRAYS = {kind: dict(np.load(io.BytesIO(data))) for kind, data in FILES.items()}
PLAY = play_of(*read_clips(MODELS / "match.csv")).cut(0, 8)

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("models") / "model.npz"


@used_or_refused(
    st.one_of(map(with_an_array_changed, ARRAYS.values())) | st.one_of(map(damaged, FILES.values()))
)
def test_a_spoilt_model_is_used_or_refused(folder, data):
    (path := folder / "model.npz").write_bytes(data)
    model = load_model(path)
    labelling.check_fit(model, [PLAY])
    assert set(labelling.label(model, PLAY)) <= set(model.classes)
    if scores := {"svm": svm.margins, "invariant": invariant.beliefs}.get(model.kind):
        assert np.isfinite(scores(model, PLAY)).all()


@pytest.mark.parametrize("kind", FILES)
def test_a_model_is_saved_as_it_was_read(kind, path):
    save_model(path, load_model(MODELS / f"{kind}.npz"))
    np.testing.assert_equal(dict(np.load(path)), ARRAYS[kind])


def label_refusal(path):
    return refusal("activity", "label", MODELS / "match.csv", "--using", path, "--out", os.devnull)


def test_a_huge_file_is_refused(path):
    path.touch()
    os.truncate(path, 10 << 30)
    assert "over 128 MB" in label_refusal(path)


def test_a_zip_bomb_is_refused_whatever_size_it_claims(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("leaves.npy", bytes(129 << 20))
    assert "unpacks to over 128 MB" in label_refusal(path)
    path.write_bytes(path.read_bytes().replace(struct.pack("<I", 129 << 20), b"\x09\0\0\0"))
    with pytest.raises(UserError, match="CRC"):
        load_model(path)


@pytest.mark.parametrize("kind", ["<U0", "<U1", "<f8"])
def test_a_header_with_a_huge_shape_is_refused(path, kind):
    np.savez(path, **{name: array for name, array in ARRAYS["svm"].items() if name != "teams"})
    with zipfile.ZipFile(path, "a") as archive, archive.open("teams.npy", "w") as entry:
        header = {"descr": kind, "fortran_order": False, "shape": (10**10,)}
        np.lib.format.write_array_header_1_0(entry, header)
    assert "is damaged" in label_refusal(path)
