"""Statistics as pure functions of counts. Nothing here knows the database or who is looking."""
