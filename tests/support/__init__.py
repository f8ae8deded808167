"""Fixtures that start real things: the whole stack, and a browser."""
