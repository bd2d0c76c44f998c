"""The web app: it works on the same studies and run folders as the command line."""
