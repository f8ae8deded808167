"""A runtime is a pinned set of packages in a folder of its own, which sandboxes mount read-only.

pins.py reads what a lock file says that a runtime holds, store.py installs and finds runtimes, and conda.py does the
downloading, in a process of its own. Nothing here knows what a runtime is for, so languages and games can share it.
"""
