"""The game of tag."""
