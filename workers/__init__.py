"""Builds bots and plays matches in sandboxes. Knows no Django and no database."""

import ringside_compat

ringside_compat.install()
