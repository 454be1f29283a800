# AISafe with PostgreSQL, Redis, an S3 store and HTTPS, on one host. See docs/deployment.md.
name: aisafe

x-aisafe: &aisafe
  build: ..
  init: true
  mem_limit: ${MEMORY_LIMIT:-8g}
  restart: unless-stopped
  stop_grace_period: 15s
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
    s3: { condition: service_healthy }
  env_file: .env # for any other AISAFE_* setting
  environment:
    AISAFE_URL: ${AISAFE_URL:?the https:// address that people will use}
    AISAFE_SECRET_KEY: ${AISAFE_SECRET_KEY:?a long random text}
    AISAFE_DATABASE_URL: postgres://aisafe:${POSTGRES_PASSWORD:?a random text}@postgres/aisafe
    AISAFE_REDIS_URL: redis://redis
    AISAFE_S3_URL: http://s3:8333
    AISAFE_S3_BUCKET: aisafe
    AISAFE_S3_ACCESS_KEY: aisafe
    AISAFE_S3_SECRET_KEY: ${S3_SECRET_KEY:?a random text}
    AISAFE_ALLOWED_HOSTS: web
    AISAFE_LIVE_WEBRTC: ${AISAFE_LIVE_WEBRTC:-0} # UDP reaches a container only through TURN

services:
  proxy:
    image: nginx:stable
    restart: unless-stopped
    ports: ["443:443"]
    depends_on:
      web: { condition: service_started, restart: true }
    volumes:
      - ./nginx.conf:/etc/nginx/conf.d/default.conf:ro
      - ./certs:/etc/nginx/certs:ro

  web:
    <<: *aisafe
    command: [serve, --host, 0.0.0.0, --workers, "0"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/healthz')"]
      start_period: 60s

  worker:
    <<: *aisafe
    command: [worker]

  gpu-worker:
    <<: *aisafe
    profiles: [gpu]
    command: [worker, --device, "cuda:0", --workers, "1"]
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: aisafe
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?a random text}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, aisafe]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""] # it holds nothing that must outlive it
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    command:
      - server
      - -s3
      - -ip=127.0.0.1 # the master, the filer and the volumes ask for no key
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
      - -master.peers=none
      - -master.telemetry=false
    environment:
      AWS_ACCESS_KEY_ID: aisafe
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?a random text}
    volumes: [files:/data]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 5s
      start_period: 60s

volumes:
  database:
  files:
