"""Cameras on other computers: the node beside them, the relay on the box, and what joins them."""
