description: One row per check that failed when it last ran.
key: [table_name, check_name]
columns:
  check_name: {type: text, description: "The check, as Dagit names it."}
  table_name: {type: text, description: The table that it checks.}
  failures: {type: bigint, description: How many rows or days failed.}
  detail: {type: text, description: "What failed, in counts and ids."}
  severity: {type: text, description: warn or error.}
