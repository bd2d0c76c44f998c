"""Checks that an experiment in a world did what it meant to, whatever its result."""
