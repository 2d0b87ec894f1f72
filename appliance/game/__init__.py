"""The rules of play: tracks in, roles and events out."""
