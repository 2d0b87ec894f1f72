"""Depth images on disk."""
