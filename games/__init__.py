"""The game interface, then one folder a game. Knows no Django."""

import ringside_compat

ringside_compat.install()
