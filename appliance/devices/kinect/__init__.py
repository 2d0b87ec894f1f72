"""The driver of the Kinect v1."""
