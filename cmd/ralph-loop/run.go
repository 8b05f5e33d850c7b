package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v3"

	"ralph-loop/internal/agent"
	"ralph-loop/internal/config"
	"ralph-loop/internal/engine"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/queue"
	"ralph-loop/internal/runner"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

// errNoShare ends a shard that has nothing to do, which is no failure of a CI matrix.
var errNoShare = errors.New("this shard's share of the queue has nothing pending, so it leaves no bundle")

// unattended is one call of run or merge.
type unattended struct {
	request config.Request
	caller  engine.Caller
	runner  runner.Run
	// firstHost is the first in the order that is installed.
	firstHost string
	// merging is set by merge, and shards are the results that it takes in.
	merging bool
	shards  []runner.Shard
}

const runHelp = `Drives a loop with nobody watching. Each pass is a new headless process, with the task, the
evidence and notes on the passes before. Nothing needs to be installed. The host keeps its own
permissions, unless --sandbox lets it edit files and run commands in its sandbox, or you grant
more after "--". --deny defaults to external.

--branch NAME works on that branch and commits what is accepted; auto names it for you. --worktree
does that in a worktree of its own, so you can keep working. Nothing is pushed.

--host claude,codex is an order of preference: while one is rate-limited or out of credit, the next
takes the passes. What follows "--" is for the first; the others have their args from the settings.

--acp CMD drives any agent that speaks the Agent Client Protocol. What it asks permission for is
refused, unless you give --acp-allow.

Examples:
  ralph-loop run "Fix the tests" --verify "make test" --sandbox
  ralph-loop run --prd --parallel 4 --host codex --sandbox
  ralph-loop run --prd --worktree --setup "npm ci" --verbose
  ralph-loop run "Add a lid" --branch auto
  ralph-loop run --prd --acp "qwen --acp" --acp-allow
  ralph-loop run --resume "Use Postgres"

Exit status:
  0 complete     3 budget_stop       6 safety_stop  9  waited past --max-wait
  1 a failure    4 plateau_stop      7 cancelled    10 login or billing error
  2 usage error  5 human_escalation  8 paused       11 the host denied tools
  After a signal, 128 plus its number.`

func runCommand() *cli.Command {
	return withOptions(config.ForRun, runUnattended, &cli.Command{
		Name: "run", Category: running, Usage: "run a loop unattended, with a fresh context for each pass",
		ArgsUsage: "TASK [flags] [-- HOST ARGS]", Description: runHelp,
	})
}

func runUnattended(request config.Request, _ []string) (err error) {
	u := &unattended{request: request, caller: caller()}
	if err := u.checkFlags(); err != nil {
		return err
	}
	if request.Status {
		return statusView{}.pickAndShow(request.Loop)
	}
	if u.request, err = withSettings(u.caller, request); err != nil {
		return err
	}
	return u.drive()
}

func (u *unattended) checkFlags() error {
	switch flags := u.request.Flags; {
	case flags.Has("shard") && (u.merging || u.request.Resume):
		return misuse("a shard's share is fixed when it starts", "Leave --shard out")
	case flags.Has("loop") && !u.request.Resume && !u.request.Status:
		return misuse("--loop names a loop to resume", "Add --resume, or leave it out")
	case u.request.Worktree && (u.merging || flags.Has("shard")):
		return misuse("--worktree is not for shards, or for their merge", "Leave it out")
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

func (u *unattended) drive() error {
	r := &u.runner
	r.Display = runner.NewDisplay(os.Stdout, os.Stderr, u.request.JSON)
	r.ByAgent, r.Verbose = u.caller.Agent, u.request.Verbose
	before, err := u.findLoop()
	if err != nil {
		return err
	}
	r.Options = runner.Recall(r.Store, before.ID)
	wasParallel := r.Parallel > 0 && before.Owner.Runner
	if err := u.choose(before); err != nil {
		return err
	}
	isOver := engine.NothingToResume(before, u.request)
	if isOver != nil && r.Store.Worktree() != nil {
		return isOver
	}
	ctx, stop := runner.OnSignal()
	defer stop()
	r.OnSuspend()
	discard, err := u.enterWorktree(ctx)
	if err != nil {
		return err
	}
	// From the start on, the worktree is the loop's.
	defer func() { discard() }()
	release, err := u.takeLock(ctx)
	if err != nil {
		return err
	}
	defer release()
	if u.request.Resume {
		err = runner.RecoverParallel(r)
	} else {
		err = runner.AbandonParallel(r, "")
	}
	if err != nil {
		return err
	}
	if wasParallel && isOver != nil {
		// Only the tidying was left.
		r.Display.Note(engine.EndMessage(before))
		return runner.RewriteBundle(r, before)
	}
	if u.request.Resume && r.Parallel > 0 {
		if err := cmp.Or(runner.AdmitParallel(r, before.Terms), engine.AdmitToForks(r.Store, before)); err != nil {
			return err
		}
	}

	u.caller.Owner = loop.Owner{Runner: true, Parallel: r.Parallel > 0, Host: u.firstHost}
	u.caller.Traits, u.caller.Narrow, u.caller.Waiting = nil, u.narrow, r.Display.Note
	if r.HasAgent() {
		u.caller.Traits = new(r.LeastTraits())
	}
	started, err := engine.Begin(ctx, u.caller, u.request)
	if errors.Is(err, errNoShare) {
		r.Display.Note("ralph-loop: " + err.Error() + ".")
		return nil
	} else if err != nil {
		return err
	}
	discard = func() {}
	passes := r.Serially
	if r.Parallel > 0 {
		passes = runner.ParallelPasses(r, u.shards)
	}
	return exitStatus(r.Drive(ctx, started.State, started.Notice, passes))
}

// findLoop picks the store, and returns the loop that is to be resumed there, if one is.
func (u *unattended) findLoop() (s loop.State, err error) {
	if !u.request.Resume {
		u.runner.Store = u.caller.StoreToStart()
		return loop.State{}, nil
	}
	if u.caller, err = u.caller.Pick(u.request.Loop); err != nil {
		return s, err
	}
	u.runner.Store = u.caller.Store()
	var unused error
	if u.request, unused = engine.Merged(u.caller, u.request); unused != nil {
		cause, _, _ := strings.Cut(unused.Error(), "\n")
		printWarnings([]string{"the settings are not used: " + strings.TrimSuffix(cause, ":")})
	}
	s, err = u.runner.Store.Peek()
	_, noOfficial := os.Stat(filepath.Join(u.runner.Store.Root, state.OfficialName))
	if err == nil && s.Status == loop.None && noOfficial != nil {
		err = text.Error("there is no loop to resume here", "Start one with `ralph-loop run \"task\"`")
	}
	return s, err
}

// choose settles the options: the flags, over the settings or what the loop was last run with, over
// the defaults.
func (u *unattended) choose(before loop.State) (err error) {
	r := &u.runner
	if u.merging {
		r.Parallel = 1
	}
	lastHosts := r.Hosts()
	if err := r.Take(u.request); err != nil {
		return usageError{u.request.Entries.Explain(err)}
	}
	if err := r.Permitted(); err != nil {
		return u.request.Entries.Explain(err)
	}
	if u.request.Flags.Has("bundle") {
		r.Bundle = absolute(r.Bundle)
	}
	inWorktree := r.Store.Worktree() != nil || u.request.Worktree && !u.request.Resume
	switch {
	case u.request.Resume && u.request.Flags.Has("worktree") && u.request.Worktree != inWorktree:
		return misuse("a loop is resumed where it was started", "Leave --worktree out")
	case u.request.Flags.Has("setup") && r.Setup != "" && r.Parallel == 0 && !inWorktree:
		return misuse("--setup prepares the worktrees of a run",
			"Add --parallel N or --worktree, or leave it out")
	}
	if !u.merging && !r.HasAgent() {
		r.Host = cmp.Or(before.Owner.Host, u.caller.Owner.Host)
		if r.Host == "" {
			r.Host, err = agent.Find()
		}
	}
	if err != nil || !r.HasAgent() {
		return err
	}
	for _, entry := range r.TakeHostArgs(u.request, lastHosts) {
		u.request.Origins = append(u.request.Origins, entry.Origin+": "+entry.Name)
	}
	installed, err := r.Installed()
	if err == nil && r.Sandbox {
		err = r.TrySandboxes(u.caller.SettingsRoot())
	}
	if err != nil {
		return u.request.Entries.Explain(err)
	}
	u.firstHost = installed[0].Host
	return nil
}

// narrow ties the options to a new loop, and fits its terms to parallel work.
func (u *unattended) narrow(s *loop.State) error {
	r, terms := &u.runner, &s.Terms
	if err := r.FindReviewer(terms); err != nil {
		return err
	}
	if err := r.RememberFor(s.ID); err != nil || r.Parallel == 0 {
		return err
	}
	if err := runner.AdmitParallel(r, *terms); err != nil {
		return err
	}
	if r.Shards > 0 || !r.HasAgent() {
		// No agent here sees the whole task, so none can make its promise.
		terms.PromiseOnly = false
	}
	if r.Shards == 0 {
		return nil
	}
	whole, err := queue.Load(r.Store.Root, *terms.Queue)
	if err != nil {
		return err
	}
	terms.Queue.Share = runner.Share(whole.Items, r.Shard, r.Shards)
	if len(terms.Queue.Share) == 0 {
		return fmt.Errorf("shard %d of %d: %w", r.Shard, r.Shards, errNoShare)
	}
	return nil
}
