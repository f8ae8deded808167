# Opens Redis to workers on other machines, at this machine's address on a private network:
#   RINGSIDE_PRIVATE_ADDRESS=… docker compose -f docker-compose.yml -f docker/remote-workers.yml up -d
services:
  redis:
    networks: [default]
    ports: ["${RINGSIDE_PRIVATE_ADDRESS:?name the address at which workers reach this machine}:6390:6379"]
  site:
    environment:
      RINGSIDE_WORKER_BROKER_URL: redis://${RINGSIDE_PRIVATE_ADDRESS}:6390
