"""Predicts what a text does to people's answers, at the size that real experiments have shown."""
