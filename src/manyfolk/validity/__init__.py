"""Comparison with humans: intervals, model checks and the boundary card."""
