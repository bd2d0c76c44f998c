"""Single people of a finished run: finding them, tracing their answers, and talking to them."""
