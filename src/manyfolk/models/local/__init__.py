"""The back end that runs a transformers model on this machine."""
