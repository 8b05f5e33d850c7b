package main

import (
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"ralph-loop/hook/host"
	"ralph-loop/internal/agent"
	"ralph-loop/internal/options"
	"ralph-loop/internal/runner"
)

const runHelp = `Drives a loop with nobody watching. Each pass is a new headless process, with the task, the
evidence and notes on the passes before. Nothing needs to be installed. The host keeps its own
permissions: grant what the task needs after "--". --deny defaults to external.

Examples:
  ralph-loop run "Fix the tests" --verify "make test" -- --permission-mode acceptEdits
  ralph-loop run --prd --parallel 4 --host codex -- --sandbox workspace-write
  ralph-loop run --resume

It takes all the flags of ` + "`ralph-loop help start`" + `, and these:
  --host H             claude, opencode, codex or gemini (default: the first on PATH)
  --agent-cmd CMD      any command that reads the prompt on stdin and prints the reply
  --keep-context       continue one conversation
  --max-wait TIME      the longest wait for a rate limit or an outage (default 6h)
  --pass-timeout TIME  end a pass after this long (default: the criteria's time per pass)
  --idle-timeout TIME  end a pass that is silent for this long (default 1h; 0 is off)
  --json               print events as JSON lines
  --parallel N         work on N queue items at once, each in a git worktree
  --setup CMD          prepare each worktree
  --shard I/N          take share I of N of the queue, and leave a git bundle for merge
  --bundle FILE        where to leave it (default: in .loophaus/ralph-shards)

Exit status:
  0 complete     3 budget_stop       6 safety_stop  9  waited past --max-wait
  1 a failure    4 plateau_stop      7 cancelled    10 login or billing error
  2 usage error  5 human_escalation  8 paused       11 the host denied tools
  After a signal, 128 plus its number.`

const mergeHelp = `Merges the bundles that ` + "`run --shard`" + ` left, one item at a time, and runs the checks on each
merged result. Name files or folders; the default is .loophaus/ralph-shards. A bundle holds no
command, so give the checks again. An item that conflicts or fails stays pending, with its work on a
branch, unless --host or --agent-cmd names an agent to try again. Flags and exit statuses are run's.

Example:
  ralph-loop merge bundles/ --verify "make test"`

// runFlags are the flags that run and merge add to start's.
type runFlags struct {
	set         *flag.FlagSet
	given       runner.Options
	passTimeout time.Duration
	shard       string
	asJSON      bool
}

func (f *runFlags) define(set *flag.FlagSet) {
	f.set = set
	set.StringVar(&f.given.Host, "host", "", "")
	set.StringVar(&f.given.Command, "agent-cmd", "", "")
	set.BoolVar(&f.given.KeepContext, "keep-context", false, "")
	set.Var((*options.Span)(&f.given.MaxWait), "max-wait", "")
	set.Var((*options.Span)(&f.passTimeout), "pass-timeout", "")
	set.Var((*options.Span)(&f.given.IdleTimeout), "idle-timeout", "")
	set.BoolVar(&f.asJSON, "json", false, "")
	set.IntVar(&f.given.Parallel, "parallel", 0, "")
	set.StringVar(&f.given.Setup, "setup", "", "")
	set.StringVar(&f.shard, "shard", "", "")
	set.StringVar(&f.given.Bundle, "bundle", "", "")
}

func (f *runFlags) has(name string) (found bool) {
	f.set.Visit(func(typed *flag.Flag) { found = found || typed.Name == name })
	return found
}

func (u *unattended) parse(argv []string) (err error) {
	u.request, u.given.Args, err = options.Parse(argv, u.define)
	switch {
	case err != nil:
	case u.request.Help:
		return options.ErrHelp
	case u.request.Given("session"):
		err = errors.New("a run belongs to no session\nLeave --session out")
	case u.has("shard") && (u.merging || u.request.Resume):
		err = errors.New("a shard's share is fixed when it starts\nLeave --shard out")
	default:
		err = u.check()
	}
	if err != nil {
		return usageError{err}
	}
	return nil
}

func (f *runFlags) check() error {
	given := &f.given
	if f.has("shard") {
		index, count, _ := strings.Cut(f.shard, "/")
		given.Shard, _ = strconv.Atoi(index)
		if given.Shards, _ = strconv.Atoi(count); given.Shard < 1 || given.Shard > given.Shards {
			return fmt.Errorf("--shard %.60q is no share\nGive I/N, with I from 1 to N, such as 2/4", f.shard)
		}
	}
	switch {
	case f.has("host") && !slices.Contains(host.Names(), given.Host):
		return fmt.Errorf("there is no host %.60q\nChoose one of %s, or use --agent-cmd", given.Host, strings.Join(host.Names(), ", "))
	case f.has("agent-cmd") && strings.TrimSpace(given.Command) == "":
		return errors.New("--agent-cmd is empty\nGive it a command that reads the prompt on stdin")
	case given.Host != "" && given.Command != "":
		return errors.New("--host and --agent-cmd each name an agent\nKeep one of them")
	case f.has("parallel") && given.Parallel < 1:
		return errors.New("--parallel leaves no worker\nGive 1 or more")
	}
	return nil
}

// apply puts the flags that were given over options.
func (f *runFlags) apply(options *runner.Options) error {
	given := f.given
	if given.Host+given.Command != "" && (given.Host != options.Host || given.Command != options.Command) {
		options.Program, options.Conversation = given.Program, agent.Conversation{}
	}
	if given.Args != nil {
		options.Args = given.Args
	}
	f.set.Visit(func(typed *flag.Flag) {
		switch typed.Name {
		case "keep-context":
			options.KeepContext = given.KeepContext
		case "max-wait":
			options.MaxWait = given.MaxWait
		case "pass-timeout":
			options.PassTimeout = &f.passTimeout
		case "idle-timeout":
			options.IdleTimeout = given.IdleTimeout
		case "parallel":
			options.Parallel = given.Parallel
		case "setup":
			options.Setup = given.Setup
		case "shard":
			options.Shard, options.Shards, options.Parallel = given.Shard, given.Shards, max(given.Parallel, 1)
		case "bundle":
			options.Bundle = absolute(given.Bundle)
		}
	})
	if !options.KeepContext {
		options.Conversation = agent.Conversation{}
	}
	switch {
	case options.Command != "" && len(options.Args) > 0:
		return errors.New("what follows \"--\" is for a host\nPut the arguments of --agent-cmd inside its quotes")
	case options.KeepContext && (options.Command != "" || options.Parallel > 0):
		return errors.New("--keep-context needs one conversation in a host\nLeave it out with --agent-cmd, --parallel and --shard")
	case options.Setup != "" && options.Parallel == 0:
		return errors.New("--setup prepares the worktrees of parallel work\nAdd --parallel N, or leave it out")
	case options.Bundle != "" && options.Shards == 0:
		return errors.New("--bundle names a shard's result\nAdd --shard I/N, or leave it out")
	}
	return nil
}

// absolute leaves a path as it is if the current folder has been deleted.
func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}
