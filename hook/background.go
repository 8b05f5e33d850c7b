package hook

import (
	"context"
	"errors"
	"time"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/engine"
	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/judge"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// transcriptPatience is how long a host may take to write the first lines of its transcript.
const transcriptPatience = 2 * time.Second

// What ends a hold, besides a signal, errCancelTyped and judge.ErrOvertaken.
var (
	errNews    = errors.New("there is news for the agent")
	errWorked  = errors.New("the agent did more than wait")
	errTimeUp  = errors.New("the hold has reached its limit")
	errNoSight = errors.New("there is no transcript to see a command's end in")
)

// hold is a stop that stays unanswered while the agent waits for a background command. Releasing the agent would
// leave no one to keep the limit, and a dev server never wakes it.
type hold struct {
	*handler
	s        loop.State
	ended    host.Pass
	evidence loop.Evidence
	commands []loop.Background
	began    time.Time
}

// holdOrJudge ends a pass that has background commands, or news of them.
func (h *handler) holdOrJudge(s loop.State, ended host.Pass) (host.Answer, error) {
	now := s
	now.Tick(time.Now())
	if s.Terms.Budget.Metered() && h.meter(&now) != nil || now.Allowance().HoldLimit() == 0 || holdsInput(ended) {
		return h.judge(s, ended, nil)
	}
	evidence, err := judge.GatherWithoutChecks(h.Store, s, ended.Message)
	if err != nil {
		return host.Answer{}, err
	}
	held := &hold{handler: h, s: s, ended: ended, evidence: evidence, began: time.Now()}
	if !held.onlyWaited() {
		return h.judge(s, ended, nil)
	}
	return held.upTo(now.Allowance().HoldLimit())
}

func (h *hold) onlyWaited() bool {
	h.evidence.CalledNoTool = h.seesTranscript() && (!h.ended.UsedTool || h.ended.AfterTool > 0)
	return h.s.OnlyWaited(h.evidence)
}

func (h *hold) seesTranscript() bool { return h.ended.Position != "" }

func (h *hold) upTo(limit time.Duration) (host.Answer, error) {
	h.commands = h.s.Progress.Waits.Open(h.event.Background)
	what := "the agent waits for " + text.Visible(loop.NameCommands(h.commands)) + " in the background"
	s, err := judge.UpdatePass(h.Store, h.s, func(s *loop.State) error {
		s.Progress.Waits.Holds++
		return h.markWaiting(s, what+", for up to "+loop.ShortDuration(limit))
	})
	if err != nil {
		return host.Answer{}, err
	}
	h.s = s

	switch cause := h.await(limit); {
	case judge.Overtaken(cause):
		return host.Answer{}, cause
	case errors.Is(cause, errCancelTyped):
		return h.cancelTyped(s, h.ended)
	case errors.Is(cause, errNews):
		return h.carryOn()
	case errors.Is(cause, errNoSight):
		return h.release(what)
	case errors.Is(cause, errTimeUp) && limit == s.Terms.Timeout():
		return h.judgeNow(h.commands)
	case errors.Is(cause, errTimeUp), errors.Is(cause, errWorked):
		return h.judgeNow(nil)
	}
	return h.end(s, loop.Interrupted, "it was interrupted while it waited for a background command", unheard)
}

// await returns what ended the hold.
func (h *hold) await(limit time.Duration) error {
	signalled, stop := untilSignalled()
	defer stop()
	ticker := time.NewTicker(judge.WatchInterval)
	defer ticker.Stop()
	for {
		if cause := h.look(limit); cause != nil {
			return cause
		}
		select {
		case <-signalled.Done():
			return context.Cause(signalled)
		case <-ticker.C:
		}
	}
}

// look returns a cause to end the hold, or nil.
func (h *hold) look(limit time.Duration) error {
	now, err := judge.StillAt(h.Store, h.s)
	if err != nil {
		return err
	}
	// A long pass is read again only when its transcript has grown.
	if h.host.Inspect(h.event, h.ended.Position).Position != h.ended.Position {
		h.ended = h.host.Inspect(h.event, h.s.Owner.Position)
	}
	switch waited := time.Since(h.began); {
	case holdsCancel(h.ended):
		return errCancelTyped
	case !h.onlyWaited():
		// Its tool calls reached the transcript after its stop.
		return errWorked
	case len(h.s.Progress.Waits.Open(h.ended.News)) > 0, holdsInput(h.ended), len(now.Talk.Undelivered()) > 0:
		return errNews
	case len(h.commands) == 0:
		// It has had the news after all.
		return errWorked
	case !h.seesTranscript() && (h.event.Transcript == "" || waited > transcriptPatience):
		return errNoSight
	case waited >= limit:
		return errTimeUp
	}
	return nil
}

// carryOn sends the agent back into the same pass. The host would keep its news until the next tool call.
func (h *hold) carryOn() (host.Answer, error) {
	news := h.s.Progress.Waits.Open(h.ended.News)
	s, err := judge.UpdatePass(h.Store, h.s, func(s *loop.State) error {
		s.EndHold(h.began, time.Now())
		s.Progress.Waits.Close(news)
		h.recordStop(s, h.ended)
		return nil
	})
	if err != nil {
		return host.Answer{}, err
	}
	if reason := h.cannotContinue(&s, h.ended); reason != "" {
		return h.end(s, loop.Obstructed, reason, nil)
	}
	prompt, err := assignment.Prompt(h.Store, s.AfterHold(news), h.host.Traits().Room)
	if err != nil {
		return h.end(s, loop.Obstructed, "there is no next prompt: "+loop.AsReason(err), nil)
	}
	// Without this note the agent only gets one pass more.
	_ = engine.Delivered(h.Store, s)
	notice := "ralph-loop: the wait is over, and pass " + s.Allowance().PassLabel() + " goes on."
	return host.Answer{Continue: prompt, Notice: notice}, nil
}

// release leaves it to the host to start a new turn when the command ends.
func (h *hold) release(what string) (host.Answer, error) {
	_, err := judge.UpdatePass(h.Store, h.s, func(s *loop.State) error {
		s.Reason = what + ", with no limit, since " + h.host.Traits().Title + " keeps no transcript"
		return nil
	})
	return host.Answer{Notice: "ralph-loop: " + what + "; no pass is spent.\n" +
		"Next: if that never ends, " + hosts.ResumeCommand(h.s) + " carries on."}, err
}

func (h *hold) judgeNow(outlasted []loop.Background) (host.Answer, error) {
	s, err := judge.UpdatePass(h.Store, h.s, func(s *loop.State) error {
		s.EndHold(h.began, time.Now())
		return nil
	})
	if err != nil {
		return host.Answer{}, err
	}
	return h.judge(s, h.ended, outlasted)
}

// waitForSubagents releases the agent without spending a pass. The host starts a new turn when one finishes.
func (h *handler) waitForSubagents(s loop.State) (host.Answer, error) {
	reason := loop.Count(h.event.Subagents, "background subagent") + " still at work"
	_, err := judge.UpdatePass(h.Store, s, func(s *loop.State) error { return h.markWaiting(s, reason) })
	if err != nil {
		return host.Answer{}, err
	}
	return host.Answer{Notice: "ralph-loop: waiting, with " + reason + "; no pass is spent."}, nil
}

// markWaiting records a stop that ends no pass.
func (h *handler) markWaiting(s *loop.State, reason string) error {
	if h.repeats(*s) {
		return judge.ErrOvertaken
	}
	owner := h.owner()
	owner.Position, owner.Blocks = s.Owner.Position, s.Owner.Blocks
	s.Tick(time.Now())
	s.Owner, s.Status, s.Reason = owner, loop.Waiting, reason
	return nil
}
