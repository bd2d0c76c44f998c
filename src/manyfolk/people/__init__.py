"""People as columns: synthesis, survey files and persona text."""
