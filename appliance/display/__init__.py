"""Scenes to light on the floor."""
