"""Competitions run from a file: reading the file, storing it, following its play, and printing its results."""
