"""The public Python classes, `Study` and `Run`."""
