"""Scrimmage, a small fantasy football game. kit/scrimmage.py is the only copy of its rules: bots get it too."""
