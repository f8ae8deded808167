"""Projects as their own tools lay them out. Each module reads one kind of manifest, and `finding.py` picks one."""
