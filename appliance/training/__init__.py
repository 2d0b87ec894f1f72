"""Fitting the shipped models, with the simulators that only this uses."""
