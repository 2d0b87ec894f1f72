"""Sounds: made here, chosen from the scenes, and played through ALSA."""
