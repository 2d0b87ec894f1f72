"""Heads to tracks."""
