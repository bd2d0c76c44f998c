"""Puts the sections of the engine, the features and the user's worlds together as one page."""
