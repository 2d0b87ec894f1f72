"""Keeping play from breaking down, by the means that section 1 of the tag paper proposes."""
