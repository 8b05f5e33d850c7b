package runner

import (
	"context"
	"errors"
	"strings"
	"time"

	"ralph-loop/internal/agent"
	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/proc"
	"ralph-loop/internal/reply"
	"ralph-loop/internal/text"
)

// agentJob is one pass's work for the agent.
type agentJob struct {
	Prompt, Task, Dir, Item string
	Messages                []string
	// Notes follow the prompt for an agent that starts with no memory.
	Notes string
	// Host is the one that has the job, in a run with several.
	Host string
	// Worker is 0 but for a parallel worker.
	Pass, Worker int
}

// agentTurn is what the agent made of a job. It counts as a pass, even if it failed.
type agentTurn struct {
	host.Result
	// NoChanges means that the host denied tools, the time ran out or it onlyTalked, and no file was changed.
	NoChanges bool
	by        agent.Program
	// prompt is what it was sent, and took how long that lasted, waits included.
	prompt string
	began  time.Time
	took   time.Duration
}

func (t agentTurn) deniedWithNoChanges() bool { return t.NoChanges && t.hindrance() != "" }

// onlyTalked is true of an ACP agent's turn with no tool call and none of our tags: it may be an unknown error.
func (t agentTurn) onlyTalked() bool {
	return t.by.ACP != "" && t.Failure == nil && t.Usage.ToolCalls == 0 && !reply.HasTag(t.Message)
}

// errSpent cuts a turn short when a budget runs out. The rules then judge what it left.
var errSpent = errors.New("a budget is used up")

// takeTurn has an agent take one turn, however many starts that needs: after a rate limit or an outage the next
// host takes it, or it is waited out. An error means that no pass was spent and the run must stop. It may be called
// from several goroutines.
func (r *Run) takeTurn(ctx context.Context, job agentJob) (agentTurn, error) {
	cuttable, cut := context.WithCancelCause(ctx)
	defer cut(nil)
	active := r.addJob(job, cut)
	defer r.removeJob(active)
	began, clock, waited := time.Now(), proc.Now(), time.Duration(0)
	for {
		c, err := r.nextAgent(cuttable, &r.order, active, "", &waited)
		if err != nil {
			return agentTurn{}, err
		}
		r.assign(active, c)
		started := time.Now()
		turn := r.startAgent(cuttable, active, c, r.order.ownRetry(r.MaxWait-waited))
		if ctx.Err() != nil {
			return agentTurn{}, context.Cause(ctx)
		}
		failure := turn.Failure
		if failure != nil && failure.Kind == host.Unguarded {
			return agentTurn{}, paused(agent.Unenforced(c.Program, failure.Detail), exitFailure)
		}
		if failure.SpendsPass() {
			if cuttable.Err() != nil && active.waiting != nil && active.waiting.Kind != host.Awaited {
				return agentTurn{}, r.outOfBudget()
			}
			r.order.worked(c, started)
			hindered := turn.hindrance() != "" || failure != nil && failure.Kind == host.Overtime
			turn.NoChanges = (hindered || turn.onlyTalked()) && !agent.TouchedSince(job.Dir, began)
			turn.began, turn.took = began, proc.Now().Sub(clock)
			return turn, r.keepConversation(turn)
		}
		waited += turn.Waited
		r.observe(active, host.Progress{})
		if err := r.whyCut(cuttable); err != nil {
			return agentTurn{}, err
		}
		r.setHostAside(&r.order, c, job, *failure, started)
	}
}

// whyCut returns the error that stops the run once a job's context has ended, or nil.
func (r *Run) whyCut(ctx context.Context) error {
	if errors.Is(context.Cause(ctx), errSpent) {
		return r.outOfBudget()
	}
	return context.Cause(ctx)
}

// giveUp pauses the loop for a failure that spends no pass, and that is not waited out.
func (r *Run) giveUp(who string, failure host.Failure) *haltError {
	cause, others := who+" reported "+failure.String(), r.order.obstaclesBeside(failure, time.Now())
	switch {
	case failure.Kind == host.NoStart:
		err := errors.New(who + " had " + failure.String() + others)
		if r.Command != "" || r.ACP != "" && strings.HasPrefix(failure.Detail, "exit status") {
			err = text.Hint(err, "It runs at the project's root, "+r.Store.Root+", so a relative path starts there")
		}
		return paused(err, exitFailure)
	case !failure.Temporary():
		return paused(text.Error(cause+others, "Put that right first"), exitAccount)
	}
	cause += untilReset(failure) + ", which outlasts --max-wait " + loop.ShortDuration(r.MaxWait)
	return paused(errors.New(cause+others), exitWaitedOut)
}

func (r *Run) startAgent(ctx context.Context, active *activeJob, c *candidate, maxWait time.Duration) agentTurn {
	request := host.Request{
		Prompt: active.Prompt, Task: active.Task, Dir: active.Dir, Item: active.Item, Worker: active.Worker,
		Timeout: *r.PassTimeout, IdleTimeout: r.IdleTimeout, MaxWait: maxWait, CostLeft: r.costLeft(),
		Shell: r.Shell, Messages: active.Messages, Watch: func(progress host.Progress) { r.observe(active, progress) },
	}
	if r.ConversationHost == c.Keeper() {
		request.Conversation = r.Conversation
	}
	if request.Conversation.ID == "" {
		request.Prompt += active.Notes
	}
	request.Prompt += "\n"
	if r.Verbose {
		request.Listen = func(line string) { r.Display.said(active.agentJob, line) }
	}
	result := c.agent.Run(ctx, request)
	if failure := result.Failure; failure != nil && request.Conversation.ID != "" && result.Usage == (loop.Usage{}) &&
		(failure.Kind == host.NoStart || failure.Kind == host.Crash) {
		r.Display.Note("The conversation cannot be continued, so a new one starts: " + failure.String())
		r.Conversation = host.Conversation{}
		return r.startAgent(ctx, active, c, maxWait)
	}
	r.recordUsage(active, result.Usage)
	r.recordRefused(result.Refused)
	return agentTurn{Result: result, by: c.Program, prompt: request.Prompt}
}

// keepConversation remembers the conversation that the next pass continues, if that is in the same host.
func (r *Run) keepConversation(turn agentTurn) error {
	if !r.KeepContext || turn.Conversation == r.Conversation && turn.by.Keeper() == r.ConversationHost {
		return nil
	}
	r.Conversation, r.ConversationHost = turn.Conversation, turn.by.Keeper()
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
