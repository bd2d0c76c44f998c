"""A town: its map, its traffic and the days of its people."""
