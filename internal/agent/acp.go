package agent

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"ralph-loop/internal/acp"
	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/proc"
	"ralph-loop/plugin"
)

const (
	// setupTime is how long a command has to answer each request before the prompt. It may have to download the
	// agent, or start its servers.
	setupTime = 2 * time.Minute
	// windDownTime is how long an agent has to confirm a cancel, or to save its session and exit.
	windDownTime = 2 * time.Second
	// mostUnread bounds the messages for an agent that has stopped reading them.
	mostUnread = 1024
)

func acpNotes(deny []string) []string {
	if !slices.ContainsFunc(deny, func(pattern string) bool { return !strings.EqualFold(pattern, "none") }) {
		return nil
	}
	return []string{"--deny refuses only what the agent asks permission for, and an ACP agent decides when to ask."}
}

// converse is Run for an ACP agent: one process, and one turn in it.
func (a *Agent) converse(ctx context.Context, r *running) host.Result {
	stdin, toAgent, err := os.Pipe()
	if err != nil {
		return host.Result{Failure: host.NewFailure(host.NoStart, err.Error())}
	}
	outbox := make(chan []byte, mostUnread)
	go func() {
		for line := range outbox {
			// An agent that has died is noticed by its exit.
			_, _ = toAgent.Write(line)
		}
	}()
	// over ends with the turn or with the process, and timed also with ctx.
	over, endTurn := context.WithCancel(context.Background())
	defer endTurn()
	timed, stop := context.WithCancel(ctx)
	defer stop()
	context.AfterFunc(over, stop)

	turn := &acp.Turn{
		Report: &r.Report, Request: r.Request, Allow: a.program.ACPAllow, Deny: a.guard.Deny,
		Release: plugin.Version,
		Send: func(line []byte) {
			r.answerDue = r.worked + setupTime
			select {
			case outbox <- line:
			default:
			}
		},
		Admit: func() bool {
			r.show()
			return ctx.Err() == nil
		},
	}
	messages := &host.Stream{Line: func(line []byte) {
		turn.Line(line)
		r.show()
		if turn.Over() {
			endTurn()
		}
	}}
	cmd := proc.InShell(r.Shell, a.program.ACP)
	a.place(cmd, r.Request)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, &listener{r, messages}, &listener{r, &r.stderr}
	turn.Start()

	// The process outlives ctx, by the time that a clean cancel takes.
	alive, kill := context.WithCancel(context.Background())
	defer kill()
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		defer endTurn()
		// Agents give each shell call a process group of its own, and leave those running when they exit.
		err = proc.RunAndSweep(alive, cmd)
	}()
	timeout := r.time(timed)

	r.Lock()
	greeted, began, cut := turn.Greeted(), r.Began, !turn.Over() && (timeout != nil || ctx.Err() != nil)
	if cut {
		turn.Cancel()
		if turn.Over() {
			endTurn()
		}
	}
	r.Unlock()
	windDown := over.Done()
	if !cut {
		_ = toAgent.Close()
		windDown = gone
	}
	select {
	case <-windDown:
	case <-time.After(windDownTime):
	}
	kill()
	<-gone
	messages.Flush()
	close(outbox)
	_, _ = stdin.Close(), toAgent.Close()

	switch {
	case cut && timeout != nil && !greeted:
		r.Failure = turn.Stranger("we waited " + loop.ShortDuration(r.worked) + r.lastWords())
	case cut && timeout != nil && !began:
		r.Failure = host.NewFailure(host.NoStart, "it opened no session, so see whether it waits for a login; "+
			"we waited "+loop.ShortDuration(r.worked)+r.lastWords())
	case cut:
		r.Failure = timeout
	case !turn.Over():
		r.Failure = r.died(turn, err)
	}
	return r.Result
}

// died is the failure of an ACP agent whose process ended before its turn did.
func (r *running) died(turn *acp.Turn, ending error) *host.Failure {
	detail := cmp.Or(ending, errors.New("exit status 0")).Error() + r.lastWords()
	exit, exited := errors.AsType[*exec.ExitError](ending)
	switch {
	case r.Began:
		return host.NewFailure(host.Crash, "it exited in mid-turn, with "+detail)
	case ending != nil && !exited, exited && (exit.ExitCode() == exitNotFound || exit.ExitCode() == exitNotExecutable):
		return host.NewFailure(host.NoStart, detail)
	case acp.NeedsLogin(r.stderr.String()):
		return host.NewFailure(host.Login, detail)
	case !turn.Greeted():
		return turn.Stranger("it ended with " + detail)
	}
	return host.NewFailure(host.NoStart, "it exited before it had a session, with "+detail)
}

func (r *running) lastWords() string {
	if said := lastLines(r.stderr.String()); said != "" {
		return ": " + said
	}
	return ""
}
