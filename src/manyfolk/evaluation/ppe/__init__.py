"""PPE, ElectionSim's benchmark: real respondents' answers one by one, and an election state by state."""
