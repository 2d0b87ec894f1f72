"""The parts from which `wearers` works out who wears each gyroscope."""
