"""The Django app that knows about tournaments."""

import ringside_compat

ringside_compat.install()
