"""A bot from its upload on: versions, builds, trial games and strength tests."""
