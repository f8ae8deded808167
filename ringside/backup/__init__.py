"""A site in one file: a tar of its database, as SQLite whatever it runs on, and all its stored files."""
