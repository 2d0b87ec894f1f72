"""The YEI 3-Space wireless dongle and its sensors, on the 2.x firmware."""
