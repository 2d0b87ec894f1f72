"""Opening hours, and the venue's own equipment."""

from appliance.settings.section import Section


class OpeningHours(Section):
    pass


class ProjectorPower(Section):
    pass


class TuioSettings(Section):
    pass


class MetricsSettings(Section):
    pass
