"""`python -m tests.support.display.gallery docs/pictures` takes the manual's pictures.

Each is a frame of simulated play through perception, as the display draws it.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.distance import pdist

from appliance.display.gl.projection import from_above
from appliance.display.screen import open_window
from appliance.site.schema import REFERENCE_SITE
from tests.support.display.footage import Footage
from tests.support.display.studio import LINEAR

SIZE, SMALL = (1251, 1080), (417, 360)
ROOM_LIGHT = 1.0  # of the projector's white
PROJECTOR = (3.5, 3.0, 5.3)
DELAY = 0.1  # by which the display draws ahead
# Machado, Oliveira and Fernandes (2009), at full severity, for linear red, green and blue.
DEUTERANOPIA = [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]]


def bodies(people, spread):
    """Children 1.3 m tall from above, or with `spread` 1 their shadows from the projector."""
    mask, pixels = np.zeros(SIZE[::-1], np.uint8), np.array(SIZE) / 2
    homography = from_above(REFERENCE_SITE.field, (0, 0, *SIZE)).homography
    for place, facing in zip(people["position"], people["facing"], strict=True):
        for height in np.linspace(0, 1.3, 27):
            grown = 1 + spread * height / (PROJECTOR[2] - height)
            at = np.add(PROJECTOR[:2], (place - PROJECTOR[:2]) * grown)
            centre = ((homography @ (*at, 1))[:2] * (1, -1) + 1) * pixels
            half = np.array((0.11, 0.19) if 0.6 < height < 1.08 else (0.1, 0.1)) * grown
            axes = (half * homography[0, 0] * pixels[0]).astype(int)
            cv2.ellipse(mask, centre.astype(int), axes, -np.degrees(facing), 0, 360, 255, -1)
    return cv2.GaussianBlur(mask, (0, 0), 2)[..., None] / 255


def in_a_gym(picture, people, eye=None):
    light = ROOM_LIGHT + cv2.LUT(picture, LINEAR) * (1 - bodies(people, 1))
    seen = light * (1 - 0.85 * bodies(people, 0)) / (1 + ROOM_LIGHT)
    if eye:
        seen = seen @ np.array(eye)[::-1, ::-1].T
    return (255 * np.clip(seen, 0, 1) ** (1 / 2.2)).astype(np.uint8)


def clearest(footage, shows):
    """Of the times at which a scene shows that, the one with the fewest circles overlapping."""

    def overlap(scene):
        places = [(one.x, one.y) for one in scene.circles]
        return np.maximum(1.2 - pdist(places), 0).sum()

    return min(filter(shows, footage.scenes[:-4]), key=overlap).t


def is_plain_play(scene):
    return (
        scene.phase == "playing"
        and scene.t > 5
        and not scene.moments
        and (scene.seconds_left or 9) > 6
    )


def has_moment(kind):
    def shows(scene):
        ages = [scene.t - one.t for one in scene.moments if one.kind == kind]
        return scene.t > 5 and len(scene.moments) == len(ages) == 1 and 0.27 < ages[0] < 0.38

    return shows


def has_frozen(scene):
    return is_plain_play(scene) and sum(one.role == "frozen" for one in scene.circles) >= 2


def bright(scene, kind):
    return sum(one.kind == kind and one.is_bright for one in scene.shapes)


SHOWS = {
    "gather": lambda one: one.t > 12 and bright(one, "icon") >= 7,
    "islands": lambda one: 9 < one.t < 9.6,
    "statues": lambda one: one.t > 9 and not one.has_music and is_plain_play(one),
}


def main(folder):
    folder.mkdir(exist_ok=True)
    window = open_window(SIZE, headless=True)

    def save(name, footage, t, in_gym=False, eye=None, **settings):
        picture = footage.frame(window, t, **settings)
        if in_gym:
            later = min(footage.bodies, key=lambda when: abs(when - t - DELAY))
            picture = in_a_gym(picture, footage.bodies[later], eye)
        small = cv2.resize(picture, SMALL, interpolation=cv2.INTER_AREA)
        cv2.imwrite(folder / f"{name}.png", small, [cv2.IMWRITE_PNG_COMPRESSION, 9])

    eight, freeze = Footage(8, "classic", 1, 25), Footage(13, "freeze", 1, 25)
    turns = Footage(26, "several", 1, 31, player_limit=21, round_seconds=20)
    save("play", eight, clearest(eight, lambda one: is_plain_play(one) and one.power_ups))
    save("tag", eight, clearest(eight, has_moment("tag")))
    save("freeze", freeze, frozen := clearest(freeze, has_frozen))
    swap = next(scene.t for scene in turns.scenes if scene.phase == "round_over")
    save("swap", turns, swap + 2.5, language="nl")
    save("calm", eight, clearest(eight, has_moment("tag")), calm=True)
    save("gym", freeze, frozen, in_gym=True)
    save("deuteranopia", freeze, frozen, in_gym=True, eye=DEUTERANOPIA)
    for mode in ("gather", "paint", "ball", "islands", "statues"):
        game = Footage(10, mode, 1, 24, round_seconds=15 if mode == "paint" else 90)
        save(
            mode,
            game,
            clearest(game, SHOWS.get(mode, lambda one: one.t > 12 and is_plain_play(one))),
        )
        if mode == "paint":
            save("ending", game, 23.0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
