"""What a researcher does: survey, intervene, interview."""
