"""Using what was read as the researcher's commands do, short of drawing it."""

import io
import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.analysis.report.play import summarise_game
from appliance.analysis.role_figures import role_figures
from appliance.behaviour.activity import invariant
from appliance.behaviour.activity.from_clips import unlabelled_play_of
from appliance.behaviour.roles.offline import Method, recognise
from appliance.behaviour.roles.preparing import prepare
from appliance.behaviour.roles.ticks import resample
from appliance.model.errors import UserError
from appliance.storage.models.activity import load_live_model
from tests.support.bad_input.damage import damaged

_ODD_CELLS = ["", "0", "-1", "1e-320", "1e-5", "9999999", "31536000", "1e308", "nan", "inf", "x"]
_ODD_NUMBERS = [0, -1, 1e-320, 1e-11, 1e-5, 59, 1e5, 9e11, -9e11, 1e308, np.nan]


@st.composite
def _retyped(draw, good):
    rows = [line.split(",") for line in good.decode().splitlines()]
    for _ in range(draw(st.integers(1, 4))):
        row, other = (rows[draw(st.integers(1, len(rows) - 1))] for _ in range(2))
        column = draw(st.integers(0, len(row) - 1))
        row[column] = draw(st.sampled_from([other[column], *_ODD_CELLS]))
    return "".join(",".join(row) + "\n" for row in rows).encode()


def spoilt_csv(good):
    """Damaged text seldom gets past the parser, so half has only other values in its cells."""
    return damaged(good) | _retyped(good)


@st.composite
def with_an_array_changed(draw, good):
    """A checksum catches damaged bytes, so this is a sound file of the wrong arrays."""
    arrays = good.copy()
    name, number = draw(st.sampled_from(list(arrays))), draw(st.sampled_from(_ODD_NUMBERS))
    old = arrays.pop(name)
    with np.errstate(all="ignore"):
        filled, one_changed = np.full(old.shape, number).astype(old.dtype), old.copy()
    one_changed.flat[-1:] = filled.flat[-1:]
    odd = [old.ravel()[1:], old[None], old.T, old.astype(str), np.zeros(old.shape, "V4")]
    arrays[name] = draw(st.sampled_from([filled, one_changed]) | st.sampled_from(odd))
    data = io.BytesIO()
    np.savez(data, **arrays)
    return data.getvalue()


def use_clips(clips, clean=False):
    for clip, bounds, _ in prepare(clips, "the input", None, clean):
        play = summarise_game(clip, clip.role is not None)
        figures = [play.seconds, *(figure or 0 for one in play.players for figure in one[1:])]
        assert np.isfinite(figures).all() and min(figures) > -1e-6
        if len(clip.t):
            for method in (Method(smooth=True), Method("paper")):
                p_tagger, is_tagger = recognise(resample(clip), method, bounds)
                assert ((p_tagger >= 0) & (p_tagger <= 1)).all()
                json.dumps(role_figures(method, [(clip, p_tagger, is_tagger)]), allow_nan=False)
            group = unlabelled_play_of(clip, (), ())
            assert np.isfinite(invariant.beliefs(load_live_model(None), group)).all()


def used_or_refused(*strategies):
    """A property that may raise UserError, but not for nearly all inputs or for nearly none."""

    def decorate(check):
        @pytest.mark.hypothesis
        def test(tmp_path):
            outcomes = Counter()

            @given(st.tuples(*strategies))
            def each(inputs):
                try:
                    check(tmp_path, *inputs)
                    outcomes["used"] += 1
                except UserError:
                    outcomes["refused"] += 1

            each()
            assert min(outcomes["used"], outcomes["refused"]) >= outcomes.total() / 20, outcomes

        return test

    return decorate
