"""Settings, routes, the command line and the local stack."""
