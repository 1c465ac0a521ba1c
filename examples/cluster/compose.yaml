# Three nodes behind nginx, which terminates TLS at https://localhost:8750. After `mvn package`:
#   openssl req -x509 -newkey rsa:2048 -nodes -days 365 -subj /CN=cloakroom -keyout key.pem -out cert.pem \
#     -addext subjectAltName=DNS:localhost
#   export CLOAKROOM_URL=https://localhost:8750 CLOAKROOM_CA=$PWD/cert.pem
#   export DB_PASSWORD=... MQ_PASSWORD=... CLOAKROOM_TOKEN=$(openssl rand -hex 24)
#   docker compose up --build
x-node: &node
  build: { context: ../../cli/target, dockerfile: ../../examples/cluster/Dockerfile }
  # A node exits if it has been fenced, or if it starts before its broker.
  restart: unless-stopped
  stop_grace_period: 60s
  depends_on:
    db: { condition: service_healthy }
    mq: { condition: service_started }
  volumes:
    - ./cloakroom.yaml:/etc/cloakroom/cloakroom.yaml:ro
    - staging:/srv/staging
    - out:/srv/out

x-secrets: &secrets
  DB_PASSWORD: ${DB_PASSWORD:?}
  MQ_PASSWORD: ${MQ_PASSWORD:?}
  CLOAKROOM_TOKEN: ${CLOAKROOM_TOKEN:?}

services:
  a: { <<: *node, environment: { <<: *secrets, NODE: a } }
  b: { <<: *node, environment: { <<: *secrets, NODE: b } }
  c: { <<: *node, environment: { <<: *secrets, NODE: c } }
  front:
    image: nginx:1.28
    restart: unless-stopped
    depends_on: [a, b, c]
    ports: ["127.0.0.1:8750:8750"]
    volumes:
      - ./nginx.conf:/etc/nginx/nginx.conf:ro
      - ./cert.pem:/etc/nginx/cert.pem:ro
      - ./key.pem:/etc/nginx/key.pem:ro
  db:
    image: postgres:17
    restart: unless-stopped
    command: [postgres, -c, max_prepared_transactions=64, -c, max_connections=200]
    environment: { POSTGRES_USER: cloakroom, POSTGRES_PASSWORD: "${DB_PASSWORD:?}" }
    healthcheck: { test: [CMD, pg_isready, -h, 127.0.0.1, -U, cloakroom], interval: 2s, retries: 30 }
    volumes: ["db:/var/lib/postgresql/data"]
  mq:
    image: apache/artemis:2.57.0
    restart: unless-stopped
    environment: { ARTEMIS_USER: cloakroom, ARTEMIS_PASSWORD: "${MQ_PASSWORD:?}" }
    volumes: ["mq:/var/lib/artemis-instance"]

volumes: { db: {}, mq: {}, staging: {}, out: {} }
