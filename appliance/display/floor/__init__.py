"""What the floor looks like."""
