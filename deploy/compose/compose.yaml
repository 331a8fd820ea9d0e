# The whole cluster. From this folder: docker compose up --scale relay=3 --scale search=2
# Settings of your own go in a .env file beside this one.
name: guildhall

x-settings: &settings
  NATS_URL: nats://nats:4222
  DATABASE_URL_FILE: /data/secrets/database_url
  QDRANT_URL: http://qdrant:6333
  QDRANT_API_KEY_FILE: /data/secrets/qdrant_api_key
  OTEL_EXPORTER_OTLP_ENDPOINT: ${OTEL_EXPORTER_OTLP_ENDPOINT-http://jaeger:4318}
  REGISTRY_URL: ${REGISTRY_URL:-http://localhost:${PORT:-3000}}
  # The containers depend on these, so .env does not change them. An empty one is read from /data/secrets.
  HOST: 0.0.0.0
  PORT: "3000"
  DATA_DIR: /data
  CLUSTER_SECRET: ""

x-confined: &confined
  image: guildhall:local
  read_only: true
  tmpfs: [/tmp] # `guildhall import -` keeps its input there.
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-logging: &logging
  driver: local

# The image has the health check, which asks /readyz.
x-part: &part
  <<: *confined
  pull_policy: never
  restart: unless-stopped
  stop_grace_period: 30s
  logging: *logging
  env_file: [{ path: .env, required: false }]
  environment: *settings
  volumes: ["secrets:/data/secrets:ro"]
  depends_on:
    postgres: { condition: service_healthy }
    nats: { condition: service_healthy }

x-store: &store
  restart: unless-stopped
  logging: *logging
  depends_on:
    init: { condition: service_completed_successfully }

services:
  # Builds the image, and generates the secrets on the first run.
  init:
    <<: *confined
    build: ../..
    pull_policy: build
    command: [init, --cluster, /data/secrets]
    volumes: ["secrets:/data/secrets"]
    network_mode: none
    healthcheck: { disable: true }

  gateway:
    <<: *part
    command: [serve, gateway]
    ports: ["${PUBLISH_HOST:-127.0.0.1}:${PORT:-3000}:3000"]
  relay:
    <<: *part
    command: [serve, relay]
  ledger:
    <<: *part
    command: [serve, ledger]
  registry:
    <<: *part
    command: [serve, registry]
  search:
    <<: *part
    command: [serve, search]
    volumes: ["secrets:/data/secrets:ro", "models:/data/models"]
  health-checker:
    <<: *part
    command: [serve, health-checker]
  webhook-dispatcher:
    <<: *part
    command: [serve, webhook-dispatcher]
  connect-agent:
    <<: *part
    command: [serve, connect-agent]

  postgres:
    <<: *store
    image: postgres:17.6-bookworm
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: guildhall
      POSTGRES_PASSWORD_FILE: /secrets/postgres_password
    shm_size: 256mb
    volumes: ["secrets:/secrets:ro", "postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which the server that runs the first set-up does not listen on.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, guildhall]
      interval: 3s
      start_period: 60s

  nats:
    <<: *store
    image: nats:2.11.8-alpine
    command: [nats-server, --config, /secrets/nats.conf, --http_port, "8222"]
    volumes: ["secrets:/secrets:ro"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]
      interval: 3s
      start_period: 30s

  qdrant:
    <<: *store
    image: qdrant/qdrant:v1.18.2
    command: [bash, -c, "QDRANT__SERVICE__API_KEY=$$(cat /secrets/qdrant_api_key) exec ./entrypoint.sh"]
    environment:
      QDRANT__TELEMETRY_DISABLED: "true"
    volumes: ["secrets:/secrets:ro", "qdrant:/qdrant/storage"]
    healthcheck:
      # The image has no HTTP client.
      test: [CMD, bash, -c, ": > /dev/tcp/127.0.0.1/6333"]
      interval: 10s
      start_period: 60s

  jaeger:
    image: cr.jaegertracing.io/jaegertracing/jaeger:2.20.0
    restart: unless-stopped
    logging: *logging
    # It keeps traces in memory, and has no sign-in.
    mem_limit: 1g
    ports: ["127.0.0.1:16686:16686"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:16686/"]
      interval: 10s
      start_period: 30s

volumes:
  secrets:
  postgres:
  qdrant:
  models:
