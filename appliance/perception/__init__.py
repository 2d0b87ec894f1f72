"""Depth frames to tracks."""
