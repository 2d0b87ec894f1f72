"""Sources of live data, kept outside the engine's tick."""
