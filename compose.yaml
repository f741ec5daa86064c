# docs/running.md says how to use this file, and docs/machines.md how to use its profile.
name: linear-orchestrator

x-container: &container
  restart: unless-stopped
  # `stop --now` gives the gate 30 seconds, and then the agents as many.
  stop_grace_period: 75s
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  logging:
    driver: local

x-worker: &worker
  <<: *container
  profiles: [machines]
  build:
    context: .
    args: { WITH_TEMPORAL: "1" }
  command: [linear-orchestrator, worker]
  depends_on: [temporal]
  # The image's health check asks after a gate.
  healthcheck: { disable: true }

services:
  orchestrator:
    <<: *container
    build:
      context: .
      args: { WITH_TEMPORAL: "${WITH_TEMPORAL:-0}" }
    ports:
      - 127.0.0.1:8787:8787
    volumes:
      # A file and not `env_file`: an agent can read the environment of the container's first process.
      - &config ./config.local:/home/node/.config/linear-orchestrator:ro
      - state:/state
      - claude:/home/node/.claude

  # It has no authentication, so it publishes no port.
  temporal:
    <<: *container
    profiles: [machines]
    image: temporalio/temporal:1.7.0
    command: [server, start-dev, --headless, --ip, 0.0.0.0, --db-filename, /home/temporal/temporal.db]
    volumes:
      - temporal:/home/temporal

  worker-1:
    <<: *worker
    hostname: worker-1
    volumes: [*config, state-1:/state, claude-1:/home/node/.claude]

  worker-2:
    <<: *worker
    hostname: worker-2
    volumes: [*config, state-2:/state, claude-2:/home/node/.claude]

volumes:
  state:
  claude:
  temporal:
  state-1:
  claude-1:
  state-2:
  claude-2:
