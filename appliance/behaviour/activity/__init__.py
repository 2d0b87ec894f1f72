"""What the group is doing, by models that are already trained."""
