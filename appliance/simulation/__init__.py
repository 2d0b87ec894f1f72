"""Players, bodies and Kinects that stand in for a playground."""
