# Each project's night as a job of a scheduled pipeline that keeps no state. Put
# this in a repository of its own, as .gitlab-ci.yml beside autofixd.yaml, and add
# a schedule under Build > Pipeline schedules. The secrets are masked CI variables
# there: in a repository that autofixd fixes, a pushed branch could read them.
# docs/running.md says what the sandbox needs from the runner.
autofixd:
  image:
    # Built from the Dockerfile, with your toolchain.
    name: registry.example.com/autofixd:1
    entrypoint: [""]
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  parallel:
    matrix:
      - PROJECT: [shop]
  # Jobs share no lock, so two for one project must never overlap.
  resource_group: autofixd-$PROJECT
  # The most that GitLab.com's runners allow. Set limits.run_timeout to 2h45m in
  # autofixd.yaml, so that autofixd ends by itself and says why.
  timeout: 3h
  script:
    - autofixd run --project "$PROJECT"
  artifacts:
    when: always
    access: developer
    expire_in: 30 days
    paths: [data/runs/, .autofixd/data/runs/] # the default, and what init writes
