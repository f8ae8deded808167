# docker compose up --build --scale worker=4
# It needs Compose 2.24 or later. An older one says that env_file must be a string.
# Settings go in a file called .env beside this one; docs/deployment.md lists them.
name: ringside

x-server: &server
  image: localhost/ringside-site
  pull_policy: never
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges"]
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL_FILE: /secrets/site/database-url
    RINGSIDE_SECRET_KEY_FILE: /secrets/site/secret-key
    RINGSIDE_METRICS_TOKEN_FILE: /secrets/site/metrics-token
    RINGSIDE_REDIS_URL_FILE: /secrets/worker/redis-url
    RINGSIDE_WORKER_TOKEN_FILE: /secrets/worker/token
    RINGSIDE_WORKER_TOKEN: ${RINGSIDE_WORKER_TOKEN:-}
    RINGSIDE_SITE_URL: ${RINGSIDE_SITE_URL:-http://localhost:${RINGSIDE_PORT:-8000}}
  volumes:
    - data:/data
    - site-secrets:/secrets/site:ro
    - worker-secrets:/secrets/worker:ro
  networks: [default, database, workers]

x-checks: &checks
  interval: 5s
  timeout: 10s
  retries: 6
  start_period: 5m

services:
  secrets:
    image: localhost/ringside-site
    build:
      context: .
      target: site
      args: &base
        BASE: ${RINGSIDE_BASE_IMAGE:-docker.io/library/debian:12-slim}
    command: [generate-secrets]
    user: root
    cap_drop: [ALL]
    network_mode: none
    volumes:
      - postgres-secrets:/secrets/postgres
      - redis-secrets:/secrets/redis
      - site-secrets:/secrets/site
      - worker-secrets:/secrets/worker

  postgres:
    image: ${RINGSIDE_POSTGRES_IMAGE:-docker.io/library/postgres:15}
    restart: unless-stopped
    shm_size: 256m
    environment:
      POSTGRES_USER: ringside
      # The image's own place for it changed with version 18.
      PGDATA: /database
      POSTGRES_PASSWORD_FILE: /secrets/password
    volumes:
      - postgres:/database
      - postgres-secrets:/secrets:ro
    networks: [database]
    depends_on: &after-secrets
      secrets: {condition: service_completed_successfully}
    healthcheck:
      <<: *checks
      # Over TCP: while it sets itself up, the image listens on its socket only.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=ringside]

  redis:
    image: ${RINGSIDE_REDIS_IMAGE:-docker.io/library/redis:7}
    restart: unless-stopped
    command: [redis-server, /secrets/redis.conf]
    volumes:
      - redis-secrets:/secrets:ro
    networks: [workers]
    depends_on: *after-secrets
    healthcheck:
      <<: *checks
      test: [CMD-SHELL, "REDISCLI_AUTH=$$(cat /secrets/password) redis-cli ping | grep -q PONG"]

  # It applies migrations as it starts, and logs the link that makes the first organiser.
  site:
    <<: *server
    ports: ["${RINGSIDE_LISTEN:-127.0.0.1}:${RINGSIDE_PORT:-8000}:8000"]
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
    healthcheck:
      <<: *checks
      test: [CMD, curl, -fsS, "http://localhost:8000/healthz"]

  coordinator:
    <<: *server
    command: [ringside, coordinator]
    depends_on: &after-site
      site: {condition: service_healthy}
    healthcheck:
      <<: *checks
      test: [CMD, curl, -fsS, "http://site:8000/healthz/coordinator"]

  # It runs hostile code, so it gets no .env, no data, no database and no way out to the internet.
  # Games' runtimes and Python packages reach it from the site, which downloads them.
  worker:
    image: localhost/ringside-worker
    build:
      context: .
      target: worker
      args:
        <<: *base
        EXTRA_PACKAGES: ${RINGSIDE_EXTRA_PACKAGES:-}
        RUNTIMES: ${RINGSIDE_IMAGE_RUNTIMES:-csharp go javascript kotlin rust typescript}
    restart: unless-stopped
    init: true
    cap_drop: [ALL]
    # Bubblewrap makes namespaces and mounts /proc, which the default profiles forbid. Bots get a stricter filter inside.
    security_opt:
      - no-new-privileges
      - seccomp=unconfined
      - apparmor=${RINGSIDE_APPARMOR_PROFILE:-unconfined}
      - systempaths=unconfined
    # SIGTERM lets running matches finish.
    stop_grace_period: 10m
    environment:
      RINGSIDE_SERVER: http://site:8000
      RINGSIDE_BROKER_URL_FILE: /secrets/redis-url
      RINGSIDE_WORKER_TOKEN_FILE: /secrets/token
      # A token in .env wins over the generated one, as it does for the site.
      RINGSIDE_WORKER_TOKEN: ${RINGSIDE_WORKER_TOKEN:-}
      RINGSIDE_SLOTS: ${RINGSIDE_SLOTS:-1}
    volumes:
      - worker-secrets:/secrets:ro
      - cores:/cores
    networks: [workers]
    depends_on: *after-site
    healthcheck:
      <<: *checks
      test: [CMD-SHELL, "find ~/.cache/ringside/worker/alive -mmin -1 | grep -q ."]

networks:
  database: {internal: true}
  workers: {internal: true}

volumes:
  data:
  postgres:
  cores:
  postgres-secrets:
  redis-secrets:
  site-secrets:
  worker-secrets:
