"""The Django app that knows about tournaments."""
