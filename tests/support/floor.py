"""A game whose players stand where they were last put."""

from appliance.game.host import Host
from appliance.model.assessment import PlayAssessment
from appliance.model.tracks import Track
from appliance.site.game import UNSTEERED, GameSettings
from appliance.site.schema import REFERENCE_SITE

REACH = 2 * REFERENCE_SITE.game.radius
APART = [(1, 1), (4, 1), (1, 5), (6, 5), (6, 2.5), (3.5, 5), (2.5, 3)]


class Floor:
    def __init__(self, seed=0, steering=(), **game):
        switches = UNSTEERED.model_copy(update=dict.fromkeys(steering, True))
        site = REFERENCE_SITE.model_copy(
            update={"game": GameSettings(**game), "steering": switches}
        )
        self.host, self.tick, self.events = Host(site, seed), 0, []
        self.tracks, self.assessment = {}, PlayAssessment()

    def put(self, number, x, y, stature=1.4, measured=True, velocity=(0.0, 0.0), height=1.4):
        self.tracks[number] = Track(number, x, y, *velocity, stature, measured, height)

    def jump(self, number, x, y):
        """Without touching anyone on the way."""
        self.put(number, x, y, measured=False)
        self.play()
        self.put(number, x, y)

    def play(self, seconds=0.05, corrections=()):
        """Returns the tagger, if there is just one."""
        for _ in range(round(seconds / 0.05)):
            self.tick += 1
            self.events += self.host.step(
                self.t, self.tracks.values(), corrections, self.assessment
            )
        return self.tagger

    @property
    def t(self):
        return self.tick * 0.05

    @property
    def scene(self):
        return self.host.scene

    @property
    def tagger(self):
        taggers = self.having("tagger")
        return taggers[0] if len(taggers) == 1 else taggers or None

    def having(self, role):
        return sorted(circle.id for circle in self.scene.circles if circle.role == role)

    def circle(self, number):
        return next(circle for circle in self.scene.circles if circle.id == number)

    def of_kind(self, kind):
        return [event for event in self.events if event.kind == kind]

    def causes(self, kind):
        return [event.cause for event in self.of_kind(kind)]


def started(seed=0, players=3, **options):
    """Just after the countdown, when a tag is possible."""
    floor = Floor(seed, **options)
    for number, place in enumerate(APART[:players], 1):
        floor.put(number, *place)
        floor.play()
    floor.play(3.7)
    return floor


def in_play(players=3, **options):
    """Player 1, at (1, 1), is the tagger."""
    floors = (started(seed, players, **options) for seed in range(50))
    return next(floor for floor in floors if floor.tagger == 1)
