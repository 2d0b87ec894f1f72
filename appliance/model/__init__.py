"""The plain values that the parts hand to each other."""
