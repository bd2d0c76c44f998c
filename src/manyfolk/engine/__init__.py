"""Runs a study: its arms, its replicates and its timeline. It knows features only through `feature.py`."""
