"""Noticing that play has broken down."""
