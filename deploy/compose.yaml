name: zvonek

x-zvonek: &zvonek
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  env_file: .env
  environment:
    ZVONEK_DATABASE_URL: postgresql://zvonek:${POSTGRES_PASSWORD:?set it in deploy/.env}@postgres/zvonek
    ZVONEK_REDIS_URL: redis://redis
    ZVONEK_SECRET_KEY: ${ZVONEK_SECRET_KEY:?set it in deploy/.env}
  init: true
  restart: unless-stopped
  # Longer than a send can take. A process that is killed sooner leaves its sends unknown.
  stop_grace_period: 60s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  web:
    <<: *zvonek
    # Only the reverse proxy on this machine may reach it, since it believes X-Forwarded-For.
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz', timeout=4)"]
      interval: 10s
      timeout: 5s
      start_period: 5m

  worker:
    <<: *zvonek
    command: [worker]
    deploy: {replicas: 2}
    # The web process migrates, and a worker refuses to start on an older schema.
    depends_on:
      web: {condition: service_healthy}

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: zvonek
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    # Each Zvonek process opens up to 40 connections.
    command: [postgres, -c, max_connections=300]
    shm_size: 256mb
    volumes: ["postgres:/var/lib/postgresql/data"]
    restart: unless-stopped
    stop_grace_period: 60s
    healthcheck:
      # Over TCP, because the server that first sets the volume up listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=zvonek]
      interval: 5s

  redis:
    image: redis:7
    # It holds only wake-up calls, so nothing needs saving.
    command: [redis-server, --save, "", --appendonly, "no"]
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  postgres:
