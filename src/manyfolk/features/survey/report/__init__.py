"""The survey's section of the report."""
