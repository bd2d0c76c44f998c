"""Simulates one replicate of one arm: the people's changing state, their worlds, and the loop of steps."""
