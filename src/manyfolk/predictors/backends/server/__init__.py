"""The back end for any OpenAI-compatible endpoint. `backend.py` is the way in."""
