"""Offline studies of tracks, and their pages. The engine imports none of it."""
