"""The run folder: its tables, checkpoints and control files, and the ways to query and export it."""
