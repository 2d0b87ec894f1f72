from contextlib import closing
from dataclasses import replace
from itertools import combinations
from typing import get_args

import cv2
import numpy as np
import pyglet
import pytest

from appliance.display.floor.announcer import Announcer
from appliance.display.floor.picture import HEIGHT, WIDTH, FloorPicture, find_stage
from appliance.display.gl.projection import projections
from appliance.display.screen import grab, open_window
from appliance.model.scene import Moment, MomentKind, Power, PowerUp, Role, Scene
from appliance.site.schema import Projector
from tests.support.display.states import END, STATES, circle, everything
from tests.support.display.studio import luminance, play, site_with
from tests.support.display.words import words_in

SIZE = (292, 252)  # 40 pixels a metre
PAIR = (circle(1, 2.0, 3.0, "tagger"), circle(2, 5.0, 3.0))


@pytest.fixture(scope="module")
def window():
    with closing(open_window(SIZE, headless=True)) as window:
        yield window


def pictures(window, script, times, site=None):
    return [grab(window) for _ in play(window, script, times, site, is_guarded=False)]


def stills(window, scenes, site=None):
    """Of each scene, when it has lasted long enough for all to have settled."""
    times = [10 * index + step / 2 for index in range(len(scenes)) for step in range(10)]

    def script(t):
        scene = scenes[int(t // 10)]
        moments = tuple(replace(one, t=t // 10 * 10 + 4.1) for one in scene.moments)
        return replace(scene, t=t, moments=moments)

    return pictures(window, script, times, site)[9::10]


def differing_area(one, other):
    """In square metres, and in lightness alone, as without colour vision."""
    return np.count_nonzero(np.abs(luminance(one) - luminance(other)) > 0.1) / 40**2


def test_taggers_in_a_pack_show_one_bright_core_between_them(window):
    taggers = ([2.0], [2.0, 2.7], [2.0, 4.0])
    scenes = [
        Scene(0, tuple(circle(number, x, 3.0, "tagger") for number, x in enumerate(places, 1)))
        for places in taggers
    ]
    is_gold = [(one[..., 0] < 90) & (one[..., 1] > 200) for one in stills(window, scenes)]
    alone, in_a_pack, apart = map(np.count_nonzero, is_gold)
    assert in_a_pack < 1.1 * alone < 0.7 * apart


def test_everything_that_a_scene_can_say_looks_different_without_colour(window):
    def with_runner(**looks):
        return Scene(0, (PAIR[0], replace(PAIR[1], **looks)))

    scenes = [
        *(with_runner(role=role) for role in get_args(Role)),
        *(with_runner(**{look: 0.8}) for look in ("protection", "shield", "glow", "radius")),
        with_runner(measured=False),
        *(Scene(0, PAIR, power_ups=(PowerUp(kind, 3.5, 1),)) for kind in get_args(Power)),
        *(Scene(0, PAIR, moments=(Moment(0, kind, 3.5, 3),)) for kind in get_args(MomentKind)),
        Scene(0, PAIR, arrows=((1, 2),)),
        Scene(0, PAIR, pace=1.0),
        Scene(0, PAIR, spark=(3.5, 1)),
        Scene(0, PAIR, seconds_left=60),
        *(replace(script(END), circles=PAIR) for script in STATES.values() if not_play(script)),
    ]
    # The tagger turns, so it is blanked: only what the scenes say may differ.
    at_rest = [picture.copy() for picture in stills(window, scenes)]
    for picture in at_rest:
        cv2.circle(picture, (86, 126), 27, 0, -1)
    for (one, first), (other, second) in combinations(zip(scenes, at_rest, strict=True), 2):
        assert differing_area(first, second) > 0.04, (one, other)


def not_play(script):
    return script(END).phase != "playing"


def test_only_a_long_run_sheds_particles_and_calm_has_none():
    def particles(streak, calm):
        floor = FloorPicture(site_with(calm=calm))
        for tick in range(30):
            floor.show(Scene(tick / 20, (circle(1, 3, 3, streak=streak),)))
            draw_list = floor.draw_list(tick / 20)
        return sum(
            len(rows) for batch, rows in draw_list.batches.items() if batch.name == "sparkle"
        )

    assert particles(1, calm=False) > 3
    assert particles(0, calm=False) == particles(1, calm=True) == 0


def test_calm_is_dimmer_and_nothing_moves_by_itself(window):
    script, times = STATES["steering"], [0, 1, 1.3]
    _, usual, later = pictures(window, script, times)
    _, calm, calm_later = pictures(window, script, times, site_with(calm=True))
    assert differing_area(usual, later) > 0.5
    assert (calm == calm_later).all()
    assert luminance(calm).max() < 0.65 * luminance(usual).max()


def test_closing_fades_to_nothing_and_stays_so_while_the_engine_restarts(window):
    def script(t):
        return None if t > 3 else Scene(t, PAIR, phase="playing" if t < 0.5 else "closed")

    *dusk, night, much_later = pictures(window, script, [*np.arange(25) / 10, 30, 90])
    peaks = [int(picture.max()) for picture in dusk]
    assert peaks[0] == 255 and peaks[-1] == 0
    assert np.diff(peaks).min() > -40
    assert not night.any()
    assert much_later.any()  # nobody is left to say that it is still closed


def test_the_border_stays_when_the_engine_dies_in_play(window):
    shots = pictures(window, lambda t: Scene(t, PAIR) if t < 1 else None, np.arange(30) / 10)
    assert all(shot[:12].max() > 200 for shot in shots)
    assert not shots[-1][20:-20, 20:-20].any()


def on_the_floor(picture, site):
    """What the projectors throw, seen from above."""
    from_above = projections(site_with(), SIZE)[0].homography
    floor = np.zeros_like(picture)
    for viewport, homography in projections(site, SIZE):
        left, top, width, height = viewport
        warp = (
            _to_pixels(*SIZE) @ from_above @ np.linalg.inv(_to_pixels(width, height) @ homography)
        )
        part = picture[top : top + height, left : left + width]
        floor = np.maximum(floor, cv2.warpPerspective(part, warp, SIZE))
    return floor


def _to_pixels(width, height):
    return np.array(
        [[width / 2, 0, width / 2 - 0.5], [0, -height / 2, height / 2 - 0.5], [0, 0, 1]]
    )


def test_words_read_the_same_across_two_projectors_one_of_them_mirrored(window):
    site = site_with(
        (
            Projector(corners=((0, 6), (3.6, 6), (3.6, 0), (0, 0)), viewport=(0, 0, 146, 252)),
            Projector(corners=((7, 6), (3.4, 6), (3.4, 0), (7, 0)), viewport=(146, 0, 146, 252)),
        )
    )
    paused = [Scene(0, phase="paused", pause_cause="crowded")]
    plain, thrown = stills(window, paused)[0], on_the_floor(stills(window, paused, site)[0], site)
    inner = np.s_[15:-15, 15:-15]
    mirrored = cv2.absdiff(plain[:, ::-1], plain)[inner].sum()
    assert cv2.absdiff(thrown, plain)[inner].sum() < 0.4 * mirrored


@pytest.mark.parametrize("turn", [0, 90])
def test_signs_keep_to_the_part_of_the_field_that_is_lit(turn):
    strip = Projector(corners=((0.5, 3.3), (6.5, 3.3), (6.5, 0), (0.5, 0)))
    middle, axis = find_stage(site_with((strip,), turn=turn))
    corners = [middle + axis * complex(x * WIDTH, y * HEIGHT) / 2 for x in (-1, 1) for y in (-1, 1)]
    assert middle == pytest.approx(3.5 + 1.65j, abs=0.1)
    assert max(abs(corner.imag - 1.65) for corner in corners) == pytest.approx(1.65, abs=0.15)
    assert np.angle(axis, deg=True) == pytest.approx(turn)


def test_new_ids_and_moments_do_not_pile_up():
    floor, counts = FloorPicture(site_with()), []
    for tick in range(200):
        scene = everything(tick / 20)
        floor.show(
            replace(scene, circles=tuple(replace(one, id=tick) for one in scene.circles[:2]))
        )
        draw_list = floor.draw_list(tick / 20)
        counts.append(sum(map(len, draw_list.batches.values())))
    assert max(counts[100:]) < 1.3 * max(counts[:100])


@pytest.mark.parametrize("script", [STATES["idle"], STATES["break"], everything])
def test_the_floor_looks_the_same_after_years_of_uptime(window, script):
    """The start is one at which all that swings, turns or repeats is back where it was at 0."""
    starts = 360.0 * np.arange(30_000, 280_000)
    start = starts[np.argmin(starts % (20 * np.pi))]

    def later(t):
        scene = script(round(t - start, 2))
        return replace(scene, t=t, moments=[replace(m, t=m.t + start) for m in scene.moments])

    times = 0.01 + np.arange(80) / 32
    fresh, old = (
        [grab(window).astype(int) for _ in play(window, *how)]
        for how in ((script, times), (later, start + times))
    )
    assert (np.abs(fresh[-1] - fresh[-2]) > 30).any()  # so a frame's error would show
    assert np.mean(np.abs(np.subtract(fresh, old)) > 30) < 1e-4


def test_a_shorter_round_in_another_mode_starts_with_the_whole_border():
    announcer = Announcer(is_calm=False)
    for mode, left in (("rounds", 90), ("rounds", 80), ("freeze", 45)):
        announcer.show(Scene(0, mode=mode, seconds_left=left))
    assert announcer.share_left("playing") == 1


def test_a_mode_that_was_chosen_in_a_pause_is_named_once_in_the_countdown():
    floor = FloorPicture(site_with())
    for tick, phase in enumerate(["paused"] * 20 + ["countdown"] * 20):
        floor.show(Scene(tick / 20, phase=phase, mode="freeze" if tick else "classic"))
        names = [one for one in words_in(floor.draw_list(tick / 20)) if one.text == "Freeze tag"]
        assert tick not in (19, 39) or len(names) == 1


def test_an_hours_round_does_not_keep_a_texture_for_each_second(window):
    def script(t):
        return Scene(t, seconds_left=3600 - t)

    counts = [
        sum(map(pyglet.gl.glIsTexture, range(2000)))
        for now in play(window, script, range(400), is_guarded=False)
        if now in (199, 399)
    ]
    assert counts[1] <= counts[0]
