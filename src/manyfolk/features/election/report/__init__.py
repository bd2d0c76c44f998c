"""The election's section of the report."""
