"""Group activity from movement."""
