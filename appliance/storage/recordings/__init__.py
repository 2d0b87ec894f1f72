"""Recordings of depth frames."""
