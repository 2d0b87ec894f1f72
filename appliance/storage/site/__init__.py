"""The site file, the calibration and their backups."""
