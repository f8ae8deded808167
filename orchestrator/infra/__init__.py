"""Files, locks, notifications and fast statements. Nothing here knows the rules of a tournament."""
