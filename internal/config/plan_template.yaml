# A loop plan. Put your own work in place of the example, then:
#   ralph-loop plan check FILE    says whether the loop is worth running
#   /ralph-loop --plan FILE       starts it

# What each pass works from. A prompt or scenario names the task file, and a skill is invoked by name.
# loop_target:
#   kind: prompt
#   id: TASK.md

# batch needs a queue, refinement a metric or a rubric, and mixed both.
# audit_fix_verify makes every pass state a new hypothesis.
mode: batch

# A list, a file (prd.json, TODO.md) or a quoted glob ("src/**/*.py").
work_queue:
  - Add tests for the first module
  - Add tests for the second module

desired_output: A test file for each module in the queue
desired_result: Every public function has a test, and all tests pass

# programming, review, investigation, a criteria file, or a list:
# quality_rubric:
#   - Each test checks one behaviour
#   - name: Lint is clean
#     command: make lint

# A command whose last number is the score, and the score that is good enough.
# progress_metric:
#   command: sh scripts/coverage.sh
#   direction: maximize
#   minimum_delta: 0.5
# acceptance_threshold: 90

# Runs after every pass. The loop is complete only when it succeeds.
verification_method:
  command: make test

budgets:
  maximum_outer_iterations: 10  # passes in all
  maximum_inner_iterations: 3   # passes on one item
  maximum_no_improvement: 3
  time_limit: 2h
  # token_limit: 2M
  # cost_limit: 5
  # tool_call_limit: 500

concurrency:
  single_writer_rule: true
  # Items that `ralph-loop run --parallel` may work on side by side, such as [["#1", "#2"]].
  isolated_parallel_groups: []

# Undo a pass that lowers the score or breaks a passing check. It needs git.
rollback: true

# The order is fixed. It is here to be read, and any other is refused.
exit_precedence: [safety_stop, complete, queue_exhausted, plateau_stop, budget_stop, human_escalation]
