"""Compiled kernels and C bindings: arrays in, arrays out."""
