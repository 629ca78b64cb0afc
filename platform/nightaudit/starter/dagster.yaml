# The Dagster instance. docs/production.md has the one for PostgreSQL.
telemetry:
  enabled: false

# Runs take turns at the lake by themselves; this only bounds the processes on the machine.
concurrency:
  runs:
    max_concurrent_runs: 10

run_monitoring:
  enabled: true
  free_slots_after_run_end_seconds: 300

# Everything worth reading goes to the run's event log.
compute_logs:
  module: dagster.core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager

retention:
  sensor:
    purge_after_days: 7

# Keeps the routine events of each run off the terminal. They are still recorded.
python_logs:
  python_log_level: INFO
