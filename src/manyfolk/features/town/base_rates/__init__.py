"""What real people do with their days: the base rates of every choice, and the figures that check a run."""
