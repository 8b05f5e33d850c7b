package main

import (
	"fmt"
	"strings"

	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts"
)

// withHosts fills in what a help text says about the hosts. The texts stay constants, so that they cost
// the hook nothing.
func withHosts(help string) string {
	var spellings, caps []string
	for _, spec := range hosts.All() {
		if traits := spec.Traits(); traits.Sigil != "/" {
			spellings = append(spellings, traits.Sigil+host.LoopCommand+" in "+traits.Title)
		}
	}
	for _, spec := range hosts.Capped() {
		caps = append(caps, fmt.Sprintf("%s's cap of %d", spec.Traits().Title, spec.BlockCap))
	}
	return strings.NewReplacer(
		"{host titles}", hosts.Titles(hosts.All()),
		"{host names}", hosts.Choices(),
		"{a host}", hosts.Names()[0],
		"{other spellings}", strings.Join(spellings, ", "),
		"{block caps}", strings.Join(caps, " or "),
	).Replace(help)
}

const overview = `ralph-loop keeps a coding agent at work until its task is really done.

  ralph-loop install                                       once, in a terminal
  /ralph-loop "Make the tests pass" --verify "npm test"    in the agent ({other spellings})
  /cancel-ralph                                            to end it

  ralph-loop init                                          once in a project
  ralph-loop run --prd --worktree                          at night
  ralph-loop tell "Use Postgres"                           from any terminal
  ralph-loop diff US-003                                   in the morning
  ralph-loop report --pr                                   the pull request's text`

const loopIDHelp = `Where a project has several loops, --loop ID chooses one, by an id or a branch that
ralph-loop list shows.`

const initHelp = `Writes .ralph-loop.toml, with the checks that it detects and a branch for each run, and
approves it. It asks nothing, overwrites nothing and widens no permission.

Keys are the flags' names. [run] holds what applies only to ralph-loop run, and [hosts.NAME] a
host's args. A flag beats a plan, which beats this file, which beats ralph-loop/config.toml in
your config folder. After an edit, approve the file again with ralph-loop allow.

Example:
  ralph-loop init`

const completionHelp = `Prints a script that completes commands and flags. Load it from your shell's start-up file.

Examples:
  eval "$(ralph-loop completion bash)"     in ~/.bashrc
  eval "$(ralph-loop completion zsh)"      in ~/.zshrc, after compinit
  ralph-loop completion fish | source      in ~/.config/fish/config.fish`

const installHelp = `Copies this binary to a stable place, and registers it with each of these that is found:
{host titles}.
It lists what it changed, and is safe to repeat.

  --host H            only {host names}
  --project           for this project alone
  --raise-block-cap   lift {block caps} passes in a row without a tool call

Examples:
  ralph-loop install
  ralph-loop install --host {a host} --project`

const uninstallHelp = `Takes back what install did, and leaves the settings as they were. Loops' records stay.

Examples:
  ralph-loop uninstall
  ralph-loop uninstall --host {a host} --project`

const doctorHelp = `Fires the installed hooks in a scratch folder, and names the fix for whatever would stop a
loop here. It changes nothing, and exits with 1 if it found a fault.

Example:
  ralph-loop doctor --host {a host}`

const demoHelp = `Runs a whole loop in a temporary folder. The agent is scripted; the hook is the real one.

Example:
  ralph-loop demo`

const startHelp = `Does what /ralph-loop does, from a shell. In an agent's shell the loop belongs to that session,
and its commands wait for ralph-loop allow. In a terminal it says what to type in the host.

Examples:
  ralph-loop start "Make the tests pass" --verify "go test ./..." --max-iterations 20
  ralph-loop start --prd --verify "npm test"
  ralph-loop start "Raise coverage" --score ./coverage.sh --target-score 90 --rollback`

const allowHelp = `Shows what waits for approval, and approves exactly that: a new or changed .ralph-loop.toml,
and a loop's commands and changed terms. It is refused in an agent's shell.

  --yes       approve without asking; needed when there is no terminal
  --loop ID   the loop, where a project has several

Example:
  ralph-loop allow`

const queueHelp = `Shows how a Markdown, JSON, YAML or plain-text list of work is read. It changes nothing.

Examples:
  ralph-loop queue prd.json
  ralph-loop queue TODO.md --json`

const planHelp = `init writes a commented plan to FILE (loop-plan.yaml; "-" prints it). check says whether a
plan is worth running, one line for each condition, and exits with 1 if one fails.

Examples:
  ralph-loop plan init
  ralph-loop plan check loop-plan.yaml`

const decideHelp = `Applies the loop's decision table to facts that you give, and prints the decision and its
reason as JSON. It reads and changes no loop.

  --iteration N               passes finished
  --max-iterations N          the limit (default 100; 0 is unlimited)
  --verified                  the result was checked, and holds
  --current-score X           this pass's score
  --previous-scores X,Y       the earlier ones, oldest first
  --target-score X            the score to reach
  --minimize                  a lower score is better
  --minimum-delta X           the least gain that is progress (default 0.01)
  --max-no-improvement N      passes allowed without progress (default 3; 0 is any)
  --queue-remaining N         items pending
  --residuals N               items given up
  --budget-exhausted          time, tokens, cost or tool calls are used up
  --hard-stop REASON          a safety or authority rule was broken
  --human-stop                a person is needed
  --rollback                  undo a pass that made the score worse

Example:
  ralph-loop decide --iteration 3 --current-score 0.71 --previous-scores 0.70,0.705 --max-no-improvement 2`

const hookHelp = `Reads one hook event on stdin, and answers on stdout. An event with no hook_event_name is a
stop. It always exits with 0. ralph-loop with no command and piped input does the same.

  --host H     {host names} (default: told from the event)
  --via NAME   names this registration, so that an event sent through two counts once

Example:
  echo '{"session_id":"s","cwd":".","last_assistant_message":"hi"}' | ralph-loop hook`

const probeHelp = `Asks gh about this branch's pull request, for the review criteria. It exits with 0 if the
criterion is met, 1 if not, 8 while CI is pending, and 75 if GitHub gave no answer.

Example:
  ralph-loop probe review-ci`
