"""`python -m tests.support.display.gallery docs/pictures` draws the manual's pictures."""

import sys
from pathlib import Path

import cv2
import numpy as np

from appliance.display.gl import flash_guard
from appliance.display.gl.projection import from_above
from appliance.display.screen import open_window
from appliance.site.schema import REFERENCE_SITE
from tests.support.display.states import END, STATES
from tests.support.display.studio import LINEAR, site_with, still

SHOWN = ("idle", "play", "tag", "steering", "freeze", "round")
SIZE, SMALL = (1320, 1140), (396, 342)
ROOM_LIGHT = 0.25  # of the projector's white
PROJECTOR = (3.5, 3.0, 5.3)
# Machado, Oliveira and Fernandes (2009), at full severity, for linear red, green and blue.
EYES = {
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


def bodies(scene, spread):
    """Children 1.3 m tall from above, or with `spread` 1 their shadows from the projector."""
    mask, pixels = np.zeros(SIZE[::-1], np.uint8), np.array(SIZE) / 2
    homography = from_above(REFERENCE_SITE.field, (0, 0, *SIZE)).homography
    for circle in scene.circles:
        for height in np.linspace(0, 1.3, 27):
            grown = 1 + spread * height / (PROJECTOR[2] - height)
            at = np.add(PROJECTOR[:2], np.subtract((circle.x, circle.y), PROJECTOR[:2]) * grown)
            centre = ((homography @ (*at, 1))[:2] * (1, -1) + 1) * pixels
            half = np.array((0.19, 0.11) if 0.6 < height < 1.08 else (0.1, 0.1)) * grown
            axes = (half * homography[0, 0] * pixels[0]).astype(int)
            cv2.ellipse(mask, centre.astype(int), axes, 50 * circle.id, 0, 360, 255, -1)
    return cv2.GaussianBlur(mask, (0, 0), 2)[..., None] / 255


def in_a_gym(picture, scene, eye=None):
    light = ROOM_LIGHT + cv2.LUT(picture, LINEAR) * (1 - bodies(scene, 1))
    seen = light * (1 - 0.85 * bodies(scene, 0)) / (1 + ROOM_LIGHT)
    if eye:
        seen = seen @ np.array(EYES[eye])[::-1, ::-1].T
    return (255 * np.clip(seen, 0, 1) ** (1 / 2.2)).astype(np.uint8)


def main(folder):
    folder.mkdir(exist_ok=True)
    flash_guard._SOFTWARE_ROWS = flash_guard._ROWS  # as a graphics card draws them
    window = open_window(SIZE, headless=True)

    def save(name, picture):
        small = cv2.resize(picture, SMALL, interpolation=cv2.INTER_AREA)
        cv2.imwrite(folder / f"{name}.png", small, [cv2.IMWRITE_PNG_COMPRESSION, 9])

    pictures = {name: still(window, STATES[name], END) for name in SHOWN}
    for name, picture in pictures.items():
        save(name, picture)
    save("calm", still(window, STATES["tag"], END, site_with(calm=True)))
    save("gym", in_a_gym(pictures["play"], STATES["play"](END)))
    save("deuteranopia", in_a_gym(pictures["freeze"], STATES["freeze"](END), "deuteranopia"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
