"""Keyed randomness, errors and other basics that every other folder uses."""
