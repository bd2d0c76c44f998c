"""What a study can do. Each feature is a folder, and `registry.py` is the only list of them."""
