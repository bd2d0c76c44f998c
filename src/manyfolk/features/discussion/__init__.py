"""Discussions: people meet in groups, talk, and are moved by what they hear."""
