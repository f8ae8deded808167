"""How a competition runs: its stages, who plays in them, the embargo, rulings and standings."""
