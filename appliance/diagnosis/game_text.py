"""The game's part of a status, in words."""

from appliance.diagnosis.status import Status
from appliance.diagnosis.wording import counted


def game_rows(status: Status) -> list[tuple[str, str]]:
    return [("game", f"{counted(status['players'], 'player')}, {counted(status['tags'], 'tag')}")]
