"""Finding out what is wrong, from outside the services."""
