# The whole product on one machine. docs/operations.md says how to start it.
# It needs Compose 2.23.1 or newer.
# Ports are published on loopback only: put a proxy with TLS in front of the API's /api/v1.
name: matchdeck

x-matchdeck: &matchdeck
  build: {context: ../.., dockerfile: infra/deploy/Dockerfile, target: api}
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    MATCHDECK_POSTGRES_URL: postgresql://matchdeck:${POSTGRES_PASSWORD:?set it in .env}@postgres/matchdeck
    MATCHDECK_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
    # A setting that names a file names it on the host. Here it leads to that file's mount.
    MATCHDECK_APP: ${MATCHDECK_APP:+/run/secrets/app}
    MATCHDECK_APNS_KEY_FILE: ${MATCHDECK_APNS_KEY_FILE:+/run/secrets/apns_key}
    MATCHDECK_APNS_SANDBOX_KEY_FILE: ${MATCHDECK_APNS_SANDBOX_KEY_FILE:+/run/secrets/apns_sandbox_key}
    MATCHDECK_FCM_CREDENTIALS_FILE: ${MATCHDECK_FCM_CREDENTIALS_FILE:+/run/secrets/fcm_credentials}
  secrets: [app, apns_key, apns_sandbox_key, fcm_credentials]
  volumes: ["home:/var/lib/matchdeck"]  # the signing key, photos and the lake
  stop_grace_period: 30s
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_started}

x-ready: &ready
  test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/readyz')"]
  interval: 10s
  start_period: 30s

services:
  postgres:
    image: postgres:18
    restart: unless-stopped
    command: >-
      -c shared_buffers=2GB -c max_connections=200 -c max_wal_size=4GB -c work_mem=32MB
      -c random_page_cost=1.1 -c jit=off -c log_error_verbosity=terse
    shm_size: 1g
    environment:
      POSTGRES_USER: matchdeck
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=matchdeck]
      interval: 3s
      retries: 40

  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, /etc/redis.conf]
    configs: [{source: redis, target: /etc/redis.conf}]
    volumes: ["redis:/data"]

  migrate:
    <<: *matchdeck
    command: [migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  api:
    <<: *matchdeck
    command: [serve, --host=0.0.0.0, --no-worker, "--workers=${API_WORKERS:-2}"]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck: *ready

  worker:
    <<: *matchdeck
    command: [worker, --host=0.0.0.0, --port=8000]
    healthcheck: *ready

  # Runs the DAGs on their schedules. Its web page listens only inside the container.
  airflow:
    <<: *matchdeck
    build: {context: ../.., dockerfile: infra/deploy/Dockerfile, target: batch}
    command: [airflow]

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    ports: ["127.0.0.1:9090:9090"]

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it in .env}
    volumes:
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/matchdeck.yaml:ro
      - ./grafana/provider.yaml:/etc/grafana/provisioning/dashboards/matchdeck.yaml:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboards/matchdeck.json:ro
      - grafana:/var/lib/grafana
    ports: ["127.0.0.1:3000:3000"]

configs:
  redis:
    content: |
      requirepass ${REDIS_PASSWORD}
      maxmemory-policy noeviction
      stop-writes-on-bgsave-error no
      shutdown-on-sigterm force
      save 900 1
      rdbcompression no

secrets:
  app: {file: "${MATCHDECK_APP:-/dev/null}"}
  apns_key: {file: "${MATCHDECK_APNS_KEY_FILE:-/dev/null}"}
  apns_sandbox_key: {file: "${MATCHDECK_APNS_SANDBOX_KEY_FILE:-/dev/null}"}
  fcm_credentials: {file: "${MATCHDECK_FCM_CREDENTIALS_FILE:-/dev/null}"}

volumes:
  grafana:
  home:
  postgres:
  prometheus:
  redis:
