"""The command line's side of a site's public API."""
