"""Builds a pool of people from their posts, with a language model's labels."""
