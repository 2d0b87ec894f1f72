"""What a site file and a calibration say."""
