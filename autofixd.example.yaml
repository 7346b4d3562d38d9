# Copy this to autofixd.yaml, and .env.example to .env. docs/config.md has every key.
# All but the projects block is optional, and shows the defaults.

schedule: "0 0 * * *"
timezone: UTC
data_dir: ./data # state, lock and logs: keep it
work_dir: ./work # mirrors, workspaces and caches: safe to delete

model:
  fix: grok-4.7 # also reviews
  triage: grok-4.3 # also writes titles and descriptions

limits:
  fixes_per_run: 3 # for each project
  open_merge_requests: 5
  usd_per_fix: 2
  usd_per_day: 5 # for all projects together

projects:
  - name: shop
    sentry:
      org: acme
      project: shop
      environment: production
    repo: https://gitlab.com/acme/shop.git
    setup: go mod download # the only command with a network
    lint: go vet ./...
    test: go test ./...

    # env:
    #   REDIS_URL: redis://127.0.0.1:6379
    # services:
    #   - name: redis
    #     run: redis-server --save ""
    #     ready: redis-cli ping
    # signals:
    #   logs: tail -n 200 /host/app.log
    # protected: [db/migrations]
