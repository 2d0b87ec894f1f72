"""The modes and their titles, in the order of "next mode". Each has its file in game/modes."""

MODES = {
    "classic": "Classic tag",
    "several": "Several taggers",
    "freeze": "Freeze tag",
    "rounds": "Timed rounds",
}
