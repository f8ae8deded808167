"""Every read that a person can ask for. Each takes the viewer first, and returns plain dataclasses."""
