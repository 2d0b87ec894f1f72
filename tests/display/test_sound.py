import os
from contextlib import contextmanager
from dataclasses import replace
from itertools import permutations
from typing import get_args

import numpy as np

from appliance.diagnosis.doctor import check_sound
from appliance.display.sound import alsa, speakers
from appliance.display.sound.soundtrack import Cues
from appliance.display.sound.tones import RATE, Cue, synthesise
from appliance.faults.table import Fault
from appliance.model.scene import Moment, PauseCause, Scene, Turn
from appliance.site.display import DisplaySettings
from tests.support.display.hearing import captured, file_device, likeness
from tests.support.doubles.processes import wait_for


def heard(script, seconds, is_calm=False):
    cues = Cues()
    return [cue for tick in range(20 * seconds) for cue in cues.of(script(tick / 20), is_calm)]


def test_a_round_sounds_its_countdown_its_tag_and_its_end_once_each():
    def script(t):
        if t < 4:
            return (
                Scene(t, phase="idle")
                if t < 1
                else Scene(t, (), None, "countdown", seconds_left=4 - t)
            )
        if t < 12:
            return Scene(t, seconds_left=12 - t, moments=(Moment(5, "tag", 1, 1),) * (5 <= t < 6))
        return Scene(t, phase="round_over", seconds_left=30 - t)

    assert heard(script, 14) == [*["count"] * 3, "go", "tag", *["count"] * 5, "round_over"]


def test_each_pause_and_a_swap_of_groups_has_a_sound_of_its_own():
    causes = get_args(PauseCause)
    scenes = [
        Scene(0),
        *(Scene(0, phase="paused", pause_cause=cause) for cause in causes),
        Scene(0, phase="round_over", turn=Turn(1, 2, is_beginning=True)),
    ]
    cues = heard(lambda t: replace(scenes[int(t)], t=t), len(scenes))
    assert cues == [*causes, "swap"]
    for one, other in permutations([*cues, "closing"], 2):
        assert likeness(np.pad(synthesise(one, False), 2 * RATE), other) < 0.6


def test_flicker_makes_no_din_and_closed_is_silent():
    def tags(phase):
        return lambda t: Scene(t, phase=phase, moments=(Moment(t, "tag", 1, 1),))

    assert 5 < len(heard(tags("playing"), 3)) <= 10
    assert heard(tags("closed"), 3) == []


def test_pace_has_a_beat_except_in_calm():
    assert heard(lambda t: Scene(t, pace=1.0), 2) == ["beat"] * 4
    assert heard(lambda t: Scene(t, pace=1.0), 2, is_calm=True) == []


def test_no_sound_clicks_or_clips_and_no_other_is_like_the_tags():
    for cue in get_args(Cue):
        usual, calm = synthesise(cue, False), synthesise(cue, True)
        assert np.abs(calm).max() < 0.5 * np.abs(usual).max() <= 0.5
        assert np.abs(usual[[0, -1]]).max() < 0.001
        assert (likeness(np.pad(usual, RATE), "tag") > 0.5) == (cue == "tag")


@contextmanager
def playing(monkeypatch, folder):
    monkeypatch.setattr(speakers, "_RETRY_SECONDS", 0.05)
    monkeypatch.setattr(speakers, "_STALL_SECONDS", 0.3)
    monkeypatch.setattr(alsa, "DEVICES", folder)
    try:
        yield (box := speakers.Speakers(owns_cards=True))
    finally:
        box.review(None)


def test_a_missing_card_is_a_fault_unless_sound_is_off(monkeypatch, tmp_path):
    with playing(monkeypatch, tmp_path) as box:
        assert box.review(DisplaySettings()) == [Fault("no-sound", "no sound card")]
        assert check_sound(DisplaySettings(), [])[1] == [Fault("no-sound", "no sound card")]
        assert box.review(DisplaySettings(sound=False)) == []
        assert check_sound(DisplaySettings(sound=False), [])[1] == []

        for name in ("pcmC29D0c", "pcmC29D0p", "pcmC29D3p"):
            (tmp_path / name).mkdir()
        assert check_sound(DisplaySettings(), []) == ("2 outputs: plughw:29,0 plughw:29,3", [])
        (fault,) = wait_for(lambda: box.review(DisplaySettings()))  # they cannot be opened
        assert "plughw:29,3: " in fault.detail
        assert check_sound(DisplaySettings(), [fault])[1] == [fault]


def test_a_late_device_is_taken_up_and_one_that_stops_is_reported(monkeypatch, tmp_path):
    late, stuck = tmp_path / "late/sound.raw", tmp_path / "stuck"
    settings = DisplaySettings(sound_device=file_device(late))
    with playing(monkeypatch, tmp_path) as box:
        wait_for(lambda: box.review(settings))
        late.parent.mkdir()
        wait_for(lambda: not box.review(settings))
        box.play("tag", settings)
        wait_for(lambda: likeness(captured(late), "tag") > 0.95)

        os.mkfifo(stuck)
        reader = os.open(stuck, os.O_RDONLY | os.O_NONBLOCK)  # which reads nothing
        settings = DisplaySettings(sound_device=file_device(stuck))
        assert "it takes no sound" in wait_for(lambda: box.review(settings))[0].detail
        os.close(reader)
