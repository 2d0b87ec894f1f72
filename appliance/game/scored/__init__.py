"""Games with a score, and the small API that they and other people's games are written in."""
