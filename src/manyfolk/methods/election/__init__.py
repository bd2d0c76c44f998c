"""An election: the ballot, what is known beforehand, and the count."""
