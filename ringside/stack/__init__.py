"""The local stack: one command owns a data folder and supervises Redis, the site, the coordinator and a worker."""
