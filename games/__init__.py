"""The game interface, then one folder a game. Knows no Django."""
