"""Regression, anchoring, intervals, scores and the tests of the card. Nothing here knows of studies or models."""
