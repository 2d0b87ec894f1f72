"""Planning, calibrating and accepting a playground."""
