"""Whether the box can make a sound. It opens no device, since the display may be playing on it."""

from collections.abc import Sequence

from appliance.display.sound import alsa
from appliance.faults.table import Fault
from appliance.site.display import DisplaySettings
from appliance.system.terminal import counted


def check_sound(settings: DisplaySettings, reported: Sequence[Fault]) -> tuple[str, list[Fault]]:
    """What was found, and its faults. `reported` are those of the running services."""
    if not settings.sound:
        return "switched off in the site file", []
    try:
        alsa.library()
    except OSError:
        return "no ALSA", [Fault("no-sound", "libasound2 is not installed")]
    faults = [fault for fault in reported if fault.code == "no-sound"]
    if settings.sound_device:
        return f"on {settings.sound_device}", faults
    if outputs := alsa.outputs():
        return f"{counted(len(outputs), 'output')}: {' '.join(outputs)}", faults
    return "no output", [Fault("no-sound", "no sound card")]
