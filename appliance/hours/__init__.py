"""Opening hours, and overrides of them."""
