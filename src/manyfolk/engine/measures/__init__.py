"""Measures that are averaged over replicates: those of the worlds, and those that a study defines."""
