"""The calibrated predictor, which maps what a model makes of a question to how real people answer such questions."""
