"""What staff last ordered, kept so that a restart does not start a floor that they stopped."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from appliance.storage.atomic import replace_json

NAME = "staff.json"


class StandingOrders(BaseModel, frozen=True):
    format: Literal[1] = 1
    paused: bool = False
    mode: str | None = None
    site_mode: str | None = None  # at that time. Changing it in the site file is a later order


def load_orders(logs: Path) -> StandingOrders:
    try:
        return StandingOrders.model_validate_json((logs / NAME).read_bytes())
    except OSError:  # none given yet, or a fault of the log's
        return StandingOrders()
    except ValidationError:
        return StandingOrders(paused=True)  # it may have said so


def save_orders(logs: Path, orders: StandingOrders) -> None:
    replace_json(logs / NAME, orders.model_dump())
