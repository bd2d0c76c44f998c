"""Keyed randomness, errors and other things that every room needs."""
