"""People's needs, emotions, attitudes and memory, and the model's estimates of how these change their choices."""
