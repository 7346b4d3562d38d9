# Copy this to autofixd.yaml, and .env.example to .env. docs/config.md has every key.
# All but the projects block is optional, and shows the defaults. What is commented out is off.

schedule: "0 0 * * *"
timezone: UTC
# follow_up: "30 * * * *" # also answer reviews and watch merged fixes between the nights
confirm_after: 7d # how long a fixed error must stay away to count as gone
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

# web:
#   listen: 8080 # the page, on loopback; in the container write 0.0.0.0:8080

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
