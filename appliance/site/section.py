"""What every table of the site file is made of."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Strict

Number = Annotated[float, Strict()]
Flag = Annotated[bool, Strict()]


class Section(BaseModel):
    """A table of the site file. Each key's description is the remedy shown for a wrong value."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def readable_by(read: Callable[[Any], object]) -> AfterValidator:
    """A validator that checks a value with `read`, and keeps it as it was typed."""

    def check(value: Any) -> Any:
        read(value)
        return value

    return AfterValidator(check)
