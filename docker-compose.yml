# Drover on one machine: Redis, a control service and any number of workers. See docs/operations.md.
#
#   docker compose up --build --wait --scale worker=2
name: drover

x-drover: &drover
  image: ${COMPOSE_PROJECT_NAME}:local
  pull_policy: never
  init: true
  restart: unless-stopped
  # Drover hands its runs over and exits within 15 seconds.
  stop_grace_period: 20s
  security_opt: [no-new-privileges:true]
  depends_on:
    redis: { condition: service_healthy }
  environment:
    REDIS_URL: redis://:${DROVER_REDIS_PASSWORD}@redis:6379
    DROVER_BASE_IMAGE: ${DROVER_BASE_IMAGE:-}
  healthcheck:
    test:
      - CMD
      - node
      - --eval
      - "fetch('http://127.0.0.1:${DROVER_PORT:-4646}/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"
    interval: 5s
    timeout: 10s
    start_period: 60s
  logging: &logging
    driver: local

# The folder is mounted, since a mounted file would go stale when an editor saves by renaming.
x-workflow: &workflow
  type: bind
  source: ${DROVER_DEPLOY_DIR:-./deploy}/workflow
  target: /workflow
  read_only: true

services:
  redis:
    image: ${DROVER_REDIS_IMAGE:-valkey/valkey:8-alpine}
    # No port is published, but on Linux every user of the host can reach a container's own address.
    environment:
      REDISCLI_AUTH: ${DROVER_REDIS_PASSWORD:?set it in .env, for example to the output of `openssl rand -hex 24`}
    command:
      - sh
      - -c
      - |
        exec redis-server - <<END
        requirepass $$REDISCLI_AUTH
        dir /data
        appendonly yes
        appendfsync always
        maxmemory-policy noeviction
        save ""
        END
    volumes: [redis:/data]
    restart: unless-stopped
    stop_grace_period: 30s
    security_opt: [no-new-privileges:true]
    healthcheck:
      # While it loads its data, Redis answers with an error, and redis-cli still exits with 0.
      test: redis-cli ping | grep -qx PONG
      interval: 2s
      timeout: 10s
      start_period: 5m
    logging: *logging

  control:
    <<: *drover
    build:
      context: .
      args:
        BASE: ${DROVER_BASE_IMAGE:-node:24-bookworm}
    command: start --role control --data-dir /data --host 0.0.0.0 --port ${DROVER_PORT:-4646}
    # The port is the same inside and out, so that the links that Drover makes are right.
    ports: ["127.0.0.1:${DROVER_PORT:-4646}:${DROVER_PORT:-4646}"]
    env_file:
      - ${DROVER_DEPLOY_DIR:-./deploy}/shared.env
      - ${DROVER_DEPLOY_DIR:-./deploy}/control.env
    volumes:
      - *workflow
      - control:/data
    cap_drop: [ALL]

  worker:
    <<: *drover
    command: start --role worker --data-dir /data --host 127.0.0.1 --port ${DROVER_PORT:-4646}
    # The socket's group differs between machines, and whoever holds the socket is root on the host in any case.
    user: "0:0"
    env_file:
      - ${DROVER_DEPLOY_DIR:-./deploy}/shared.env
    volumes:
      - *workflow
      - workers:/data
      - type: bind
        source: ${DROVER_DOCKER_SOCKET:-/var/run/docker.sock}
        target: /var/run/docker.sock

volumes:
  redis:
  control:
  workers:
