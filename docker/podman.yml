# Podman 4.3 ignores systempaths=unconfined from compose, and then no sandbox starts. Docker refuses this spelling.
#   docker compose -f docker-compose.yml -f docker/podman.yml up -d
services:
  worker:
    security_opt: ["unmask=ALL"]
