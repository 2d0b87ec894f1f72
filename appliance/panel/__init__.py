"""A page for staff's phones, and the JSON API behind it."""
