"""The operating system: clocks, systemd, processes and the terminal."""
