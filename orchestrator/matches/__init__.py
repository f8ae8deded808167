"""A match from its offer to a worker until its result is tallied, and its learning data."""
