"""A worker as a process: its Celery app, its tasks, and its calls to the site."""
