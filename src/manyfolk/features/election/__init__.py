"""Elections: the ballot, what is known beforehand, turnout, the vote and the count."""
