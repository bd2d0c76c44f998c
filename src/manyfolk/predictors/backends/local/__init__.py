"""The back end that runs a transformers model on this machine."""

import os

# Huge pages for the weights and the activations. torch reads this once, at its first allocation.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
