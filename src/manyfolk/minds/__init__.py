"""Needs, emotions, attitudes and memory, as columns, and what a model makes of them."""
