"""What stands between the web server and the pages: the WSGI bridge, health checks and metrics."""
