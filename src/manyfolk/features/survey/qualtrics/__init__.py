"""Turns a survey that was exported from Qualtrics into a study."""
