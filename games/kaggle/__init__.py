"""Kaggle's simulations, as one family. Kaggle's package runs only in sandboxes, from a pinned runtime."""
