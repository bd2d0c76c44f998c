"""The keys of a study that the engine reads. A feature adds keys by subclassing these blocks."""
