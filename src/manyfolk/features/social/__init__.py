"""The social world: ties, messages, a feed and its supervisor."""
