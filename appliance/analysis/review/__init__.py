"""Correcting and labelling tracks in a browser."""
