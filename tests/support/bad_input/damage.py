"""Good input as disks, cables and people spoil it."""

import json
import resource
import subprocess

from hypothesis import strategies as st

from tests.support.doubles.processes import TAGFLOOR

MEMORY_CAP = 1 << 30

_ODD_TEXT = [
    *(b"", b"\0", b"\n", b"\r", b'"', b",", b";", b"-", b"0", b"9" * 30, b"\xff\xfe"),
    *(b"nan", b"inf", b"1e308", b"1e-320", b"null", b"[" * 2000, b"../"),
]
_ODD_VALUES = st.one_of(
    st.sampled_from([None, True, 0, -1, 10**30, 1e308, 1e-320, "", "../x", [], {}, [[]]]),
    st.floats(),
    st.text(max_size=8),
)


@st.composite
def damaged(draw, good):
    """The bytes, with a few stretches cut, repeated or overwritten."""
    data = good
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(data)))
        end = start + draw(st.sampled_from([0, 1, 1, 2, 4, 16, 200, len(data)]))
        twice = st.just(data[start:end] * 2)
        patch = draw(st.sampled_from(_ODD_TEXT) | st.binary(max_size=4) | twice)
        data = data[:start] + patch + data[end:]
    return data


@st.composite
def altered(draw, good):
    """Nested lists and dicts, with one value replaced or left out."""
    if not (isinstance(good, dict | list) and good) or draw(st.integers(0, 9)) == 9:
        return draw(_ODD_VALUES)
    copy = good.copy()
    key = draw(st.sampled_from(list(good) if isinstance(good, dict) else range(len(good))))
    if draw(st.integers(0, 9)) == 9:
        del copy[key]
    else:
        copy[key] = draw(altered(good[key]))
    return copy


def spoilt_json(good):
    """Damaged text seldom gets past the JSON parser, so half is well formed."""
    return damaged(good) | altered(json.loads(good)).map(lambda one: json.dumps(one).encode())


def refusal(*arguments):
    """The message with which the command refuses, with too little memory to read it all."""
    done = subprocess.run(
        [TAGFLOOR, *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=120,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP)),
    )
    assert done.returncode == 2 and "Traceback" not in done.stderr, done.stdout + done.stderr
    return done.stderr
