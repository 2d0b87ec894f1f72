"""Short texts as people may mistype them."""

from hypothesis import strategies as st

from tests.bad_input.damage import damaged

SURROGATE = "\udce9"  # what a byte of Latin-1 on the command line becomes

_ODD_SIGNS = "\0\n\N{ARABIC-INDIC DIGIT THREE}\N{SUPERSCRIPT TWO}\N{NO-BREAK SPACE}" + SURROGATE


def mistyped(*examples):
    """One of them, one that is spoilt, or their signs in any order."""
    spoilt = [
        damaged(one.encode()).map(lambda data: data.decode(errors="replace")) for one in examples
    ]
    signs = st.sampled_from(sorted({*"".join(examples), *_ODD_SIGNS}))
    return st.one_of(st.sampled_from(examples), st.one_of(spoilt), st.lists(signs).map("".join))
