"""Playing one match: seats, clocks, and the programs that a game runs."""
