"""Runs a study: its arms, replicates and timeline."""
