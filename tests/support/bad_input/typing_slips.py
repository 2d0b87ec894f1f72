"""Short texts as people may mistype them."""

from hypothesis import strategies as st

from tests.support.bad_input.damage import damaged

_ODD_SIGNS = "\0\n\N{ARABIC-INDIC DIGIT THREE}\N{SUPERSCRIPT TWO}\N{NO-BREAK SPACE}"


def mistyped(*examples):
    """One of them, one that is spoilt, or their signs in any order."""
    spoilt = [
        damaged(one.encode()).map(lambda data: data.decode(errors="replace")) for one in examples
    ]
    signs = st.sampled_from(sorted({*"".join(examples), *_ODD_SIGNS}))
    return st.one_of(st.sampled_from(examples), st.one_of(spoilt), st.lists(signs).map("".join))
