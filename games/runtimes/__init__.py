"""A runtime is a pinned set of packages in a folder of its own, which sandboxes mount read-only.

pins.py reads what a lock file says that a runtime holds, and locking.py writes one. store.py installs and finds
runtimes. Their files come from conda-forge (conda.py) and from the index of Python packages (index.py). Installing only
unpacks: no code of a package is run. Nothing here knows what a runtime is for, so languages and games can share it.
"""
