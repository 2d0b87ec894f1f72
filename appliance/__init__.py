"""Interactive tag on a projected floor."""
