"""People and a question in, probabilities out: the prompted model, its calibration, and the back ends."""
