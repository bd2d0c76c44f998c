"""Runs an election: turnout, the vote, and the count."""
