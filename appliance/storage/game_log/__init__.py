"""The folder of game logs."""
