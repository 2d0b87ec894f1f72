"""The modes and their titles, in the order of "next mode"."""

MODES = {
    "classic": "Classic tag",
    "several": "Several taggers",
    "freeze": "Freeze tag",
    "rounds": "Timed rounds",
}
