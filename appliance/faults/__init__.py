"""Every fault, and the logging of those that hold."""
