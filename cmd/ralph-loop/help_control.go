package main

const statusHelp = `Shows the loop of the project that you are in.

  --json    one object, for programs
  --line    one short line, or nothing without a loop, for a status line or a prompt
  --watch   a live view, until the loop stops

Examples:
  ralph-loop status
  ralph-loop status --json | jq .verified`

const cancelHelp = `Ends the loop and any check that is running. An agent in a host is released at its next stop.

Example:
  ralph-loop cancel`

const pauseHelp = `Stops the loop as cancel does, but as one that you mean to resume.

Example:
  ralph-loop pause`

const resumeHelp = `Carries on with a loop that paused or stopped short, with the same count, and says what to
type in the host. It also adopts a loop that came with the repository or from the official plugin.
An ANSWER reaches the agent as ` + "`ralph-loop tell`" + ` does, beside the question that it was blocked on.

It takes --max-iterations, --max-time, --max-tokens, --max-cost, --max-tool-calls,
--max-no-improvement, --max-attempts and --verify-timeout. Limits count from the loop's start.

Examples:
  ralph-loop resume
  ralph-loop resume "Use Postgres"
  ralph-loop resume --max-iterations 40`
