"""Playing and checking on this machine, with no site."""
