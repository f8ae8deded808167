"""Pages, the JSON API and WebSocket consumers: presentation only."""

import ringside_compat

ringside_compat.install()
