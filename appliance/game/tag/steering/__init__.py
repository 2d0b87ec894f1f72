"""Keeping tag fair and lively."""
