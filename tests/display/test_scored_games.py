"""How the games with a score look and sound."""

from contextlib import closing

import numpy as np
import pytest

from appliance.display.floor import palette
from appliance.display.floor.draw_list import Layer, Shape
from appliance.display.floor.picture import FloorPicture
from appliance.display.screen import open_window
from appliance.display.sound import speakers
from appliance.display.sound.tones import RATE, music
from appliance.model.scene import TEAMS, Area, Scene, Tiles, honeycomb
from appliance.site.display import DisplaySettings
from tagfloor import games
from tests.support.display.states import STANDING
from tests.support.display.studio import site_with, still


def test_nothing_under_the_players_differs_from_them_by_a_flash():
    colours = [*palette.UNDERFOOT.values(), *palette.GROUNDS.values(), *palette.PLAYERS]
    assert np.ptp([palette.luminance(one) for one in (*colours, *palette.TEAMS.values())]) < 0.09


def test_tiles_and_any_shape_are_drawn_where_the_game_put_them():
    area = Area(1, 1, 5, 4)
    tiles = Tiles(area, 0.4, tuple(TEAMS[at.real > 3.5] for at in honeycomb(area, 0.4)))
    shapes = (
        games.disc(3.5 + 3j, 0.4, "white", bright=True),
        games.icon(6.5 + 0.5j, 0.5, "no such icon", "green"),
        games.text(0.5 + 0.5j, 0.3, "\N{COMBINING ACUTE ACCENT}", "pink"),
    )
    with closing(open_window((350, 300), headless=True)) as window:
        picture = still(window, lambda t: Scene(t, STANDING[:1], shapes=shapes, tiles=tiles), 2)
    blueness = picture[..., 0].astype(int) - picture[..., 2]
    assert np.median(blueness[90:210, 80:150]) > 50 > -50 > np.median(blueness[90:210, 200:270])
    assert picture[150, 175].min() > 240


def test_a_rolling_ball_glides_between_scenes_and_is_drawn_ahead_like_the_circles():
    floor, places = FloorPicture(site_with(delay=0.1)), []
    for frame in range(90):
        now = frame / 60
        if frame % 3 == 0:
            floor.show(Scene(now, STANDING, shapes=(games.disc(1 + 2 * now, 0.3, "white", True),)))
        rows = floor.draw_list(now).batches.get((Layer.THINGS, Shape.DISC, ""), ())
        places.append([row[0] for row in rows])
    (xs,) = np.transpose(places[45:])
    assert np.diff(xs) == pytest.approx(2 / 60, rel=0.1)
    assert 0 < xs[-1] - (1 + 2 * now) <= 0.2


@pytest.mark.parametrize("is_calm", [False, True])
def test_music_plays_while_it_is_asked_for_and_never_clicks(monkeypatch, is_calm):
    monkeypatch.setattr(speakers._Output, "_keep_playing", lambda _: None)
    output, settings = speakers._Output("unused"), DisplaySettings(volume=1.0, calm=is_calm)
    seconds, blocks = len(music(is_calm)) / RATE + 1, []
    for now in np.arange(0, seconds + 1, 0.02):
        if now < seconds:  # and then the engine falls silent
            output.music = now, settings
        blocks.append(output._music_block(now))
    loudness = np.abs(blocks).max(axis=1)
    assert loudness[: round(50 * seconds)][:800].reshape(-1, 25).max(axis=1).min() > 0.02
    assert not loudness[-20:].any()
    assert np.abs(np.diff(np.concatenate(blocks))).max() < 0.15
