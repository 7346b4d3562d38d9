services:
  autofixd:
    build:
      context: .
      # args:
      #   RUNTIME_IMAGE: node:22-bookworm   # an image with your projects' toolchain
    restart: unless-stopped
    init: true
    # Time to end the running commands and record how far the run came.
    stop_grace_period: 1m
    env_file: .env
    # For the page, with `web: {listen: "0.0.0.0:8080"}` in the config:
    # ports: ["127.0.0.1:8080:8080"]
    volumes:
      - type: bind
        source: ./autofixd.yaml
        target: /autofixd/autofixd.yaml
        read_only: true
        # Otherwise Docker makes a folder of this name when the file is missing.
        bind:
          create_host_path: false
      - data:/autofixd/data
      - work:/autofixd/work
      # For `signals`, such as `tail -n 200 /host/app.log`:
      # - /var/log/shop:/host:ro
      # For `setup_files`, a NAME_FILE or a CA's certificate under ./secrets:
      # - ./secrets:/autofixd/secrets:ro
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
      # Docker's own profile, plus the namespaces that give the sandbox a loopback.
      - seccomp=./deploy/seccomp.json
    logging:
      driver: local

volumes:
  data:
  work:
