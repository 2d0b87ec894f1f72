"""The binding of libfreenect."""
