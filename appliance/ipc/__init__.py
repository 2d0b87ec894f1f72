"""The engine's socket, from both ends."""
