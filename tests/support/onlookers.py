"""All that follows the scenes and keeps something of them: the floor, its sounds and TUIO."""

import pickle

from appliance.display.floor.picture import FloorPicture
from appliance.display.sound.soundtrack import Cues
from appliance.site.schema import REFERENCE_SITE
from appliance.venue.tuio import Cursors, bundles


class Onlookers:
    def __init__(self):
        self._floor, self._cues, self._cursors = FloorPicture(REFERENCE_SITE), Cues(), Cursors()

    def see(self, scene, is_drawn=True):
        """The draw list, if it is drawn; the sounds; and the TUIO packets."""
        self._floor.show(scene)
        cursors = self._cursors.follow(scene, REFERENCE_SITE.field.size)
        draw_list = self._floor.draw_list(scene.t + 1 / 64) if is_drawn else None
        return draw_list, self._cues.of(scene, False), bundles("tagfloor", cursors, 1)

    def size(self):
        """Bytes in everything that they hold."""
        return len(pickle.dumps(self))
