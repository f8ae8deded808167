"""Settings, routes, the command line and the local stack."""

import ringside_compat

ringside_compat.install()
