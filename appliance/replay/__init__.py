"""Making recordings, and tracking them."""
