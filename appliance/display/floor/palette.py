"""Colours, in sRGB from 0 to 1. None is near saturated red, for which flashing is more harmful."""

Colour = tuple[float, float, float]

WHITE: Colour = (1.0, 1.0, 1.0)
SKY: Colour = (0.45, 0.82, 1.0)
BLUE: Colour = (0.25, 0.55, 1.0)
ICE: Colour = (0.86, 0.95, 1.0)
MINT: Colour = (0.3, 1.0, 0.6)
LIME: Colour = (0.78, 1.0, 0.25)
GOLD: Colour = (1.0, 0.85, 0.25)
ORANGE: Colour = (1.0, 0.6, 0.14)
PINK: Colour = (1.0, 0.5, 0.8)
VIOLET: Colour = (0.74, 0.56, 1.0)

FESTIVE = (GOLD, PINK, MINT, VIOLET, SKY)
