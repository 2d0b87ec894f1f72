import numpy as np
import pytest

from appliance.behaviour.logged_roles import is_within, logged_spells, stoppages
from appliance.game.host import Host
from appliance.model.modes import TAG_MODES
from appliance.model.tracks import Correction
from appliance.simulation.players import Players
from appliance.site.schema import REFERENCE_SITE
from tests.support.scenes import true_tracks


def eventful(mode, swaps_the_absent):
    """Players are lost for a while and confused, and staff pause and change the mode."""
    crowd, game = Players(REFERENCE_SITE.field, 8, 0), Host(REFERENCE_SITE, 0)
    rng, scenes, events = np.random.default_rng(0), [], []
    names = {number: number for number in range(1, 10)}
    for tick in range(900):
        t = tick / 10
        game.mode = mode if t < 75 else "classic"
        game.pauses.is_held = 30 <= t < 36 or 37 <= t < 38  # again, in the countdown
        seen = [one for one in true_tracks(crowd.at(t)) if one.id != 1 + tick // 20 % 16]
        seen = [one._replace(id=names[one.id]) for one in seen]
        one, other = rng.choice(
            range(1, 10) if swaps_the_absent else [track.id for track in seen], 2, replace=False
        ).tolist()
        swaps = [Correction(t, one, other, t - 2)] if tick % 40 == 30 else []
        if swaps and swaps_the_absent:
            names |= {n: {one: other, other: one}.get(name, name) for n, name in names.items()}
            seen = [
                track._replace(id={one: other, other: one}.get(track.id, track.id))
                for track in seen
            ]
        events += game.step(t, seen, swaps)
        crowd.watch(game.scene)
        scenes.append(game.scene)
    return scenes, events


@pytest.mark.parametrize("has_roles", [True, False], ids=["logged", "replayed"])
@pytest.mark.parametrize("mode", TAG_MODES)
def test_the_events_give_the_roles_and_the_stoppages_of_the_game_itself(mode, has_roles):
    scenes, events = eventful(mode, has_roles)
    events = [event for event in events if has_roles or event.kind != "role_changed"]
    spells = [one for one in logged_spells(events, np.inf) if one.what != "present"]
    stays = [one for one in logged_spells(events, np.inf) if one.what == "present"]
    for scene in scenes:
        present = {one.player for one in stays if one.start <= scene.t < one.end}
        assert present == {str(one.id) for one in scene.circles}, scene.t
        shown = {(one.role, str(one.id)) for one in scene.circles if one.role != "runner"}
        assert {one[:2] for one in spells if one.start <= scene.t < one.end} == shown, scene.t
    times = np.array([scene.t for scene in scenes])
    is_playing = np.array([scene.phase == "playing" for scene in scenes])
    assert times[is_within(times, stoppages(events)) == is_playing].tolist() == []
