# The deployments. `digitflow up` registers them, and so does `prefect deploy --all` once the pools exist.
name: digitflow

# Finds the store's absolute path, and has the server mark runs that stop sending heartbeats as crashed.
build:
  - digitflow.flows.deployments.prepare:
      id: prepare

# Workers run the installed package, so there is no code to pull.
pull: []

definitions:
  environment: &environment
    PREFECT_FLOWS_HEARTBEAT_FREQUENCY: "30"
  pipeline: &pipeline
    entrypoint: digitflow.flows.baselines.baselines
    work_pool:
      name: cpu
      job_variables:
        env:
          <<: *environment
          DIGITFLOW_STORE: "{{ prepare.store }}"

deployments:
  - <<: *pipeline
    name: on-demand
    parameters:
      settings:
        train: {pool: gpu}

  # `digitflow schedule` copies this one for other sources.
  - <<: *pipeline
    name: nightly
    schedules:
      - {slug: nightly, cron: "0 2 * * *", timezone: UTC}
    concurrency_limit: {limit: 1, collision_strategy: CANCEL_NEW}
    parameters:
      settings:
        train: {pool: gpu}
        operate: {time_limit: 21600, keep_runs: 3}

  # A training deployment has the name of its pool, which is how `train.pool` finds it.
  - name: gpu
    entrypoint: digitflow.flows.train.train
    work_pool:
      name: gpu
      job_variables:
        env: *environment
