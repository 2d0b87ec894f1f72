"""The engine and its scheduler."""
