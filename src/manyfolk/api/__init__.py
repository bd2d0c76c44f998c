"""The few public names."""
