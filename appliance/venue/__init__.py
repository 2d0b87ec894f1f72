"""The one part that uses the network: projector power, TUIO and metrics."""
