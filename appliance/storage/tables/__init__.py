"""Researchers' CSV files."""
