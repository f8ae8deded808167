"""Builds bots and plays matches in sandboxes. Knows no Django and no database."""
