"""The parts of which reports and screens are made: numbers in words, charts, templates and sections."""
