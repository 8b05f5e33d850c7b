loop_target:
  kind: prompt
  id: TASK.md
mode: batch
work_queue: "notes/*.md"
desired_output: The same notes, each with a title
desired_result: The first line of every note is a Markdown heading
verification_method: sh check.sh "$RALPH_ITEM"
budgets:
  maximum_outer_iterations: 6
  maximum_inner_iterations: 2
  time_limit: 10m
concurrency:
  single_writer_rule: true
rollback: true
