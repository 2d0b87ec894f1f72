"""The engine's Unix sockets."""
