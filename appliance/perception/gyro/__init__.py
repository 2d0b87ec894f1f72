"""Putting swapped identities right by worn gyroscopes."""
