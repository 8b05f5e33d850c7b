package runner

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"ralph-loop/internal/engine"
	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// The wait after a failure that names no reset doubles from the first to the longest.
const (
	firstBackoff   = 2 * time.Second
	longestBackoff = 10 * time.Minute
)

// agentJob is one pass's work for the agent.
type agentJob struct {
	Prompt, Task, Dir, Item string
	Messages                []string
	// Worker is 0 but for a parallel worker.
	Pass, Worker int
}

// agentTurn is what the agent made of a job. It counts as a pass, even if it failed.
type agentTurn struct {
	host.Result
	// NoChanges means that the host denied tools or the time ran out, and the agent had changed nothing.
	NoChanges bool
	// prompt is what it was sent, and took how long that lasted, waits included.
	prompt string
	began  time.Time
	took   time.Duration
}

func (t agentTurn) deniedWithNoChanges() bool { return t.NoChanges && len(t.Denied) > 0 }

// errSpent cuts a turn short when a budget runs out. The rules then judge what it left.
var errSpent = errors.New("a budget is used up")

// takeTurn has the agent take one turn, however many starts that needs: rate limits and outages are
// waited out. An error means that no pass was spent and the run must stop. It may be called from
// several goroutines.
func (r *Run) takeTurn(ctx context.Context, job agentJob) (agentTurn, error) {
	cuttable, cut := context.WithCancelCause(ctx)
	defer cut(nil)
	active := r.addJob(job, cut)
	defer r.removeJob(active)
	began, waited := time.Now(), time.Duration(0)
	for waits := 0; ; waits++ {
		result := r.startAgent(cuttable, active, r.MaxWait-waited)
		if ctx.Err() != nil {
			return agentTurn{}, context.Cause(ctx)
		}
		failure := result.Failure
		if failure.SpendsPass() {
			if cuttable.Err() != nil && active.waiting != nil {
				return agentTurn{}, r.outOfBudget()
			}
			hindered := len(result.Denied) > 0 || failure != nil && failure.Kind == host.Overtime
			turn := agentTurn{result, hindered && !touchedSince(job.Dir, began), job.Prompt, began, time.Since(began)}
			return turn, r.keepConversation(result)
		}
		waited += result.Waited
		wait := nextWait(waits, time.Until(failure.Reset), r.MaxWait-waited)
		if !failure.Temporary() || wait == 0 {
			return agentTurn{}, r.giveUp(r.Traits().Title, *failure)
		}
		r.wait(cuttable, active, *failure, wait)
		if ctx.Err() == nil && cuttable.Err() != nil {
			return agentTurn{}, r.outOfBudget()
		}
		waited += wait
	}
}

// patience has a reviewer's rate limit or outage waited out as the agent's is.
func (r *Run) patience(s loop.State) engine.Patience {
	waits, waited := 0, time.Duration(0)
	retry := func(ctx context.Context, name string, failure host.Failure) error {
		wait := nextWait(waits, time.Until(failure.Reset), r.MaxWait-waited)
		if !failure.Temporary() || wait == 0 {
			return r.giveUp(strings.TrimSpace("the reviewer "+name), failure)
		}
		waits, waited = waits+1, waited+wait
		cuttable, cut := context.WithCancelCause(ctx)
		defer cut(nil)
		active := r.addJob(agentJob{Pass: s.Pass + 1}, cut)
		defer r.removeJob(active)
		r.wait(cuttable, active, failure, wait)
		if ctx.Err() == nil && cuttable.Err() != nil {
			return r.outOfBudget()
		}
		return context.Cause(ctx)
	}
	return engine.Patience{MaxWait: r.MaxWait, Retry: retry}
}

// nextWait is how long to wait after some earlier waits, or 0 if that would take more time than is left.
// untilReset is positive if the host has said when to try again.
func nextWait(earlier int, untilReset, left time.Duration) time.Duration {
	// The shift is bounded so that it cannot overflow.
	wait := min(firstBackoff<<min(earlier, 20), longestBackoff, left)
	if untilReset > 0 {
		// A host that keeps naming the next second is still backed off from.
		wait = max(untilReset, wait/2)
	}
	if wait < 0 || wait > left {
		return 0
	}
	return wait
}

// giveUp pauses the loop for a failure that spends no pass, and that is not waited out.
func (r *Run) giveUp(who string, failure host.Failure) *haltError {
	cause := who + " reported " + failure.String()
	switch {
	case failure.Kind == host.NoStart:
		err := errors.New(who + " had " + failure.String())
		if r.Command != "" {
			err = text.Hint(err, "It runs at the project's root, "+r.Store.Root+", so a relative path starts there")
		}
		return paused(err, exitFailure)
	case !failure.Temporary():
		return paused(text.Error(cause, "Put that right first"), exitAccount)
	case time.Until(failure.Reset) > 0:
		cause += " until " + clockTime(failure.Reset)
	}
	return paused(errors.New(cause+", which outlasts --max-wait "+loop.ShortDuration(r.MaxWait)), exitWaitedOut)
}

func (r *Run) startAgent(ctx context.Context, active *activeJob, maxWait time.Duration) host.Result {
	request := host.Request{
		Prompt: active.Prompt, Task: active.Task, Dir: active.Dir, Item: active.Item, Worker: active.Worker,
		Conversation: r.Conversation,
		Timeout:      *r.PassTimeout, IdleTimeout: r.IdleTimeout, MaxWait: maxWait, CostLeft: r.costLeft(),
		Messages: active.Messages, Watch: func(progress host.Progress) { r.observe(active, progress) },
	}
	if r.Verbose {
		request.Listen = func(line string) { r.Display.said(active.agentJob, line) }
	}
	result := r.agent.Run(ctx, request)
	if failure := result.Failure; failure != nil && request.Conversation.ID != "" && result.Usage.Tokens == 0 &&
		(failure.Kind == host.NoStart || failure.Kind == host.Crash) {
		r.Display.Note("The conversation cannot be continued, so a new one starts: " + failure.String())
		r.Conversation = host.Conversation{}
		return r.startAgent(ctx, active, maxWait)
	}
	r.recordUsage(active, result.Usage)
	return result
}

// keepConversation remembers the conversation that the next pass continues.
func (r *Run) keepConversation(result host.Result) error {
	if !r.KeepContext || result.Conversation == r.Conversation {
		return nil
	}
	r.Conversation = result.Conversation
	return r.remember()
}

func (r *Run) wait(ctx context.Context, active *activeJob, failure host.Failure, wait time.Duration) {
	// By the wall clock, which goes on while a laptop sleeps.
	failure.Reset = time.Now().Add(wait).Round(0)
	r.observe(active, host.Progress{Retry: &failure})
	defer r.observe(active, host.Progress{})
	for deadline := time.Now().Add(wait); ctx.Err() == nil; {
		left := min(time.Until(deadline), time.Until(failure.Reset))
		if left <= 0 {
			return
		}
		select {
		case <-ctx.Done():
		case <-time.After(min(left, time.Second)):
		}
	}
}

// touchedSince reports whether anything in a folder has been written, added or removed since a time.
func touchedSince(folder string, since time.Time) (touched bool) {
	_ = filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		if entry.IsDir() && (entry.Name() == ".git" || entry.Name() == ".loophaus") {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil && info.ModTime().After(since) && !info.ModTime().After(time.Now()) {
			touched = true
			return fs.SkipAll
		}
		return nil
	})
	return touched
}
