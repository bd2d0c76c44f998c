"""The pictures of a day in town."""
