"""What must be said beside figures that are not of real play."""

SIMULATED = "The players are simulated. Nothing here is a measurement of people."
REPLAYED = (
    "The engine was playing a recording, whose players may be simulated. They never saw the logged "
    "roles, so scores against those mean nothing."
)
