# The whole hall in one container. From this folder: docker compose -f embedded.yaml up
name: guildhall-embedded

services:
  guildhall:
    build: ../..
    command: [up]
    restart: unless-stopped
    stop_grace_period: 30s
    read_only: true
    tmpfs: [/tmp] # `guildhall import -` keeps its input there.
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    logging: { driver: local }
    env_file: [{ path: .env, required: false }]
    environment:
      REGISTRY_URL: ${REGISTRY_URL:-http://localhost:${PORT:-3000}}
      HOST: 0.0.0.0
      PORT: "3000"
      DATA_DIR: /data
    ports: ["${PUBLISH_HOST:-127.0.0.1}:${PORT:-3000}:3000"]
    volumes: ["data:/data"]

volumes:
  data:
