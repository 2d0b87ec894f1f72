"""What every table of the site file is made of."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Strict

Number = Annotated[float, Strict()]
Flag = Annotated[bool, Strict()]


class Section(BaseModel):
    """A table of the site file. Each key's description is the remedy shown for a wrong value."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
