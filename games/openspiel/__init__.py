"""OpenSpiel's games, as one family. OpenSpiel itself runs only in sandboxes, from a pinned runtime."""
