"""The one way to a model: choose and write."""
