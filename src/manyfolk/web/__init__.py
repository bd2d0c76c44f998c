"""The web app: a door onto the same studies and run folders as the command line."""
