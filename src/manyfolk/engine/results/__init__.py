"""Reads a finished run, for reports and screens."""
