"""The one part that uses the network: projector power, show control and metrics."""
