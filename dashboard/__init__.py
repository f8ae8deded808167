"""Pages, the JSON API and WebSocket consumers: presentation only."""
