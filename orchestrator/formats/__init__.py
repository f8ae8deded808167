"""A format is a pure function from settings, entries, results and a round number to fixtures."""
