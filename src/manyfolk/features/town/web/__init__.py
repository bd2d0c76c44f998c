"""The town's screens in the app: a replay of a day, and a live view."""
