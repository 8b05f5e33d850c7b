package main

import "ralph-loop/internal/config"

func runHelp() string {
	return `Drives a loop with nobody watching. Each pass is a new headless process, with the task, the
evidence and notes on the passes before. Nothing needs to be installed. The host keeps its own
permissions: grant what the task needs after "--", or in the settings (see ralph-loop help init).
--deny defaults to external.

--branch NAME works on that branch and commits what is accepted; auto names it for you. --worktree
does that in a worktree of its own, so you can keep working. Nothing is pushed.

--host claude,codex is an order of preference: while one is rate-limited or out of credit, the next
takes the passes. What follows "--" is for the first; the others have their args from the settings.

--acp CMD drives any agent that speaks the Agent Client Protocol. What it asks permission for is
refused, unless you give --acp-allow.

Examples:
  ralph-loop run "Fix the tests" --verify "make test" -- --permission-mode acceptEdits
  ralph-loop run --prd --parallel 4 --host codex -- --sandbox workspace-write
  ralph-loop run --prd --worktree --setup "npm ci" --verbose
  ralph-loop run "Add a lid" --branch auto
  ralph-loop run --prd --acp "qwen --acp" --acp-allow
  ralph-loop run --resume "Use Postgres"

It takes all the flags of ` + "`ralph-loop help start`" + `, and these:
` + config.RunUsage() + `
Exit status:
  0 complete     3 budget_stop       6 safety_stop  9  waited past --max-wait
  1 a failure    4 plateau_stop      7 cancelled    10 login or billing error
  2 usage error  5 human_escalation  8 paused       11 the host denied tools
  After a signal, 128 plus its number.`
}

const mergeHelp = `Merges the bundles that ` + "`run --shard`" + ` left, one item at a time, and runs the checks on each
merged result. Name files or folders; the default is .loophaus/ralph-shards. A bundle holds no
command, so give the checks again, or save them in the settings. An item that conflicts or fails
stays pending, with its work on a branch, unless --host, --acp or --agent-cmd names an agent to try
again. Flags and exit statuses are run's.

Example:
  ralph-loop merge bundles/ --verify "make test"`
