"""PPE, ElectionSim's benchmark: real respondents' answers one by one, and the presidential vote state by state."""
