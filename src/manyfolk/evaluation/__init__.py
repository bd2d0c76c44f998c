"""Scores a model on questions whose answers are known."""
