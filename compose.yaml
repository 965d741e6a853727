# Two replicas that share one wallet through PostgreSQL. See docs/teams.md.
name: purser

x-replica: &replica
  build: .
  init: true
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Longer than PURSER_HTTP_DRAIN_SECONDS.
  stop_grace_period: 35s
  depends_on:
    database:
      condition: service_healthy
  env_file: team/purser.env
  environment:
    PURSER_DATABASE_URL: postgres://purser:${POSTGRES_PASSWORD:?Set it in team/purser.env}@database/purser
    SOLANA_KEYPAIR_PATH: /run/secrets/keypair
  secrets: [keypair]
  configs:
    - source: policy
      target: /data/policy.json

services:
  # Each keeps its own home folder, whose mark is how it notices a database that has lost commits.
  replica-1:
    <<: *replica
    hostname: replica-1
    ports: ["127.0.0.1:3001:3000"]
    volumes: ["home-1:/data"]

  replica-2:
    <<: *replica
    hostname: replica-2
    ports: ["127.0.0.1:3002:3000"]
    volumes: ["home-2:/data"]

  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: purser
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in team/purser.env}
    volumes: ["journal:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which the image's first, temporary server does not listen on.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=purser]
      interval: 5s
      retries: 12

secrets:
  keypair:
    file: team/keypair.json

configs:
  policy:
    file: team/policy.json

volumes:
  home-1:
  home-2:
  journal:
