"""The tables of the site file that say how to play, draw and keep hours."""
