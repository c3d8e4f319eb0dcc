# UNTESTED: this file has never been run. local.py starts the same services and is tested.
# Secrets and the model go in deploy/.env; see docs/deployment.md.
name: segue

x-aegra: &aegra
  build: { context: .., dockerfile: deploy/Dockerfile }
  env_file: [aegra.env, .env]
  environment:
    DATABASE_URL: postgresql://segue:${POSTGRES_PASSWORD:?set it in deploy/.env}@postgres/segue
    REDIS_URL: redis://redis:6379/0
  volumes: ["models:/home/segue/.cache"]
  restart: unless-stopped
  # Aegra gives its runs 30 s to finish, and then hands them to the other instance.
  stop_grace_period: 45s
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:2026/ready')"]
    interval: 5s
    start_period: 90s

services:
  postgres:
    image: postgres:18
    environment:
      POSTGRES_USER: segue
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql"]
    restart: unless-stopped
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, segue]
      interval: 2s
      retries: 30

  redis:
    image: redis:8
    restart: unless-stopped

  aegra-1:
    <<: *aegra
    ports: ["127.0.0.1:2026:2026"]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_started }

  aegra-2:
    <<: *aegra
    ports: ["127.0.0.1:2027:2026"]
    # The first start creates Aegra's tables, and two such starts can collide.
    depends_on:
      aegra-1: { condition: service_healthy }

volumes:
  postgres:
  models:
