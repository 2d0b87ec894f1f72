"""The colours of charts: Okabe and Ito's, which most colour-blind readers can tell apart."""

BLUE, RED, GREEN, AMBER = "#0072b2", "#d55e00", "#009e73", "#e69f00"
PINK, SKY, GREY, INK = "#cc79a7", "#56b4e9", "#8a94a0", "#1f2933"
COLOURS = (BLUE, RED, GREEN, AMBER, PINK, SKY, GREY, INK)
