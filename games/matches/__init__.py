"""What the site, workers and local commands must agree on about a match: its seats, names, learning and replay."""
