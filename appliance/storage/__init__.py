"""The files that tagfloor reads and writes."""
