"""The data behind the town's screens in the app: a replay of a day, a live view and a person's day."""
