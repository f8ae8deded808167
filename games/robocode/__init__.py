"""Robocode, on the installed engine. Nothing of the engine is part of Ringside."""
