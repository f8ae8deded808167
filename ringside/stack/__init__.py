"""The local stack: one command that owns a data folder and supervises Redis, the site, the coordinator and a worker."""
