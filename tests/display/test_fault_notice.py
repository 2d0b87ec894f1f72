from contextlib import closing

import numpy as np
import pytest

from appliance.display.fault_notice import FaultNotice
from appliance.display.gl.projection import projections
from appliance.display.gl.renderer import FloorRenderer
from appliance.display.screen import grab, open_window
from appliance.faults.table import FAULTS, Fault
from appliance.site.schema import REFERENCE_SITE, Projector

SIZE = (400, 300)


@pytest.fixture(scope="module")
def window():
    with closing(open_window(SIZE, headless=True)) as window:
        yield window


def pictures(window, steps, site=REFERENCE_SITE):
    """The brightness of each pixel, after each time and fault."""
    window.switch_to()
    notice = FaultNotice(FloorRenderer())
    for now, fault in steps:
        window.clear()
        notice.step(fault, now)
        notice.draw(projections(site, SIZE)[0], SIZE[1])
        yield grab(window).max(axis=2).astype(int)


def settled(window, fault, site=REFERENCE_SITE):
    return list(pictures(window, [(now, fault) for now in (1, 4, 7)], site))[-1]


def test_every_fault_but_a_note_is_shown_and_fits_the_picture(window):
    for code, advice in FAULTS.items():
        picture = settled(window, Fault(code, sensor="above the north-west door"))
        assert picture.any() == (advice.severity != "note"), code
        assert picture.sum() == picture[4:-4, 4:-4].sum(), code


def test_a_flapping_fault_is_never_shown_and_a_lasting_one_fades(window):
    fault = Fault("no-sensors")
    flapping = [(step / 10, fault if step % 10 < 5 else None) for step in range(50)]
    assert not any(picture.any() for picture in pictures(window, flapping))
    lasting = [(step / 10, fault if step < 40 else None) for step in range(60)]
    peaks = [picture.max() for picture in pictures(window, lasting)]
    assert max(peaks) > 200
    assert peaks[-1] == 0
    assert np.abs(np.diff(peaks)).max() < 40


def test_the_text_is_turned_round_for_a_mirrored_projector(window):
    mirror = Projector(corners=((7, 6), (0, 6), (0, 0), (7, 0)))
    site = REFERENCE_SITE.model_copy(update={"projectors": (mirror,)})
    plain, mirrored = settled(window, Fault("starting")), settled(window, Fault("starting"), site)
    assert np.abs(plain[:, ::-1] - mirrored).sum() < 0.2 * np.abs(plain - mirrored).sum()
