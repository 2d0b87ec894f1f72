"""The whole appliance on simulated sensors."""
