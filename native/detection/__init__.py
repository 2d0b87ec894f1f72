"""One depth frame to heads."""
