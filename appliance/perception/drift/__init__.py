"""Noticing during play that a sensor has been bumped."""
