"""Runtimes and Python packages. The site has the network, so it downloads them for its workers. It runs none."""
