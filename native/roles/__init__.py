"""Roles and breakdowns from movement."""
