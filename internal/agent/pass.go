package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"ralph-loop/hook/host"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/proc"
)

// Pass is one start of the agent. A zero limit is no limit, except for MaxWait.
type Pass struct {
	Prompt, Dir, Item string
	// Task is the part of Prompt that the user wrote.
	Task         string
	Conversation Conversation
	// Timeout and IdleTimeout leave out the time that the host spends waiting to retry. MaxWait bounds that.
	Timeout, IdleTimeout, MaxWait time.Duration
	// CostLeft is for a host that reports its cost only at the end, but can stop itself.
	CostLeft float64
	// Watch is called whenever the progress changes, never twice at once.
	Watch func(Progress)
}

// Exit statuses of an agent command that mean more than failure.
const (
	exitTryAgain      = 75
	exitNotExecutable = 126
	exitNotFound      = 127
)

const (
	// replyEdge is how much of each end of a reply is kept.
	replyEdge = 512 << 10
	timerStep = 50 * time.Millisecond
)

// running is a pass under way. The lock guards everything below it.
type running struct {
	Pass
	reader reader

	sync.Mutex
	tally
	shown          Progress
	reply, stderr  ends
	worked, silent time.Duration
}

// Run runs a pass to its end, or to ctx's. Either way no process of it is left.
func (a *Agent) Run(ctx context.Context, pass Pass) Result {
	r := &running{Pass: pass, reply: ends{keep: replyEdge}, stderr: ends{keep: 4 << 10}}
	r.tally.Conversation = pass.Conversation
	cmd := proc.Shell(a.program.Command)
	events, diagnostics := &host.Stream{Line: r.event}, &host.Stream{Line: r.diagnostic}
	cmd.Stdout, cmd.Stderr = &listener{r, &r.reply}, &listener{r, &r.stderr}
	if a.dialect != nil {
		r.reader, pass.Prompt = a.dialect.reader(&r.tally), a.dialect.prompt(pass)
		cmd = exec.Command(a.program.Host, a.dialect.arguments(pass, slices.Concat(a.guard.args, a.program.Args))...)
		cmd.Stdout, cmd.Stderr = &listener{r, events}, &listener{r, io.MultiWriter(diagnostics, &r.stderr)}
	}
	cmd.Dir, cmd.Stdin = pass.Dir, strings.NewReader(pass.Prompt)
	cmd.Env = append(Environment(a.root, pass.Dir, pass.Item), a.guard.env...)

	timed, stop := context.WithCancel(ctx)
	expired := make(chan *Failure, 1)
	go func() {
		expired <- r.time(timed)
		stop()
	}()
	err := proc.Run(timed, cmd)
	stop()
	timeout := <-expired
	events.Flush()
	exit, failed := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		r.conclude(0, errors.New("it ended with no result"))
	case failed:
		r.conclude(exit.ExitCode(), exit)
	case errors.Is(err, timed.Err()):
		r.Message, r.Failure = "", timeout
	default:
		r.Message, r.Failure = "", failure(NoStart, err.Error())
	}
	return r.Result
}

// listener notes that the agent is alive, and hands its output on under the lock.
type listener struct {
	*running
	to io.Writer
}

func (l *listener) Write(output []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	l.silent = 0
	return l.to.Write(output)
}

func (r *running) event(line []byte) {
	if json.Valid(line) {
		r.reader.event(gjson.ParseBytes(line))
		r.show()
	}
}

func (r *running) diagnostic(line []byte) {
	r.reader.diagnostic(string(line))
	r.show()
}

func (r *running) show() {
	if now := (Progress{r.tool, r.Usage, r.retry}); now != r.shown && r.Watch != nil {
		r.shown = now
		r.Watch(now)
	}
}

// time returns the limit that ran out, or nil when ctx ends first.
func (r *running) time(ctx context.Context) *Failure {
	ticker := time.NewTicker(timerStep)
	defer ticker.Stop()
	for last := time.Now(); ; {
		select {
		case <-ctx.Done():
			return nil
		case now := <-ticker.C:
			if expired := r.advance(now.Sub(last)); expired != nil {
				return expired
			}
			last = now
		}
	}
}

func (r *running) advance(step time.Duration) *Failure {
	r.Lock()
	defer r.Unlock()
	if r.retry != nil {
		if r.Waited += step; !r.retry.Temporary() || r.Waited+max(time.Until(r.retry.Reset), 0) > r.MaxWait {
			return r.retry
		}
		return nil
	}
	r.worked, r.silent, r.Waited = r.worked+step, r.silent+step, 0
	switch {
	case r.Timeout > 0 && r.worked >= r.Timeout:
		return failure(Overtime, "still running after "+loop.ShortDuration(r.Timeout))
	case r.IdleTimeout > 0 && r.silent >= r.IdleTimeout:
		return failure(Idle, "no output for "+loop.ShortDuration(r.IdleTimeout))
	}
	return nil
}

// conclude judges a pass whose process ended by itself.
func (r *running) conclude(status int, ending error) {
	kind := Crash
	if r.reader != nil {
		r.reader.exited(status)
		if !r.began {
			kind = NoStart
		}
	} else {
		r.Message, r.ended = r.reply.String(), status == 0
		switch status {
		case exitTryAgain:
			kind = Outage
		case exitNotExecutable, exitNotFound:
			kind = NoStart
		}
	}
	if r.Failure == nil && !r.ended {
		detail := ending.Error()
		if said := lastLines(cmp.Or(strings.TrimSpace(r.stderr.String()), r.reply.String())); said != "" {
			detail += ": " + said
		}
		r.Failure = failure(kind, detail)
	}
	if r.Failure != nil {
		r.Message = ""
		r.Failure.Detail = cmp.Or(r.Failure.Detail, failure(kind, lastLines(r.stderr.String())).Detail)
	}
}

// lastLines is the end of an output, where the cause of a failure usually stands.
func lastLines(output string) string {
	const most = 300
	output = strings.TrimSpace(output)
	if len(output) <= most {
		return output
	}
	output = output[len(output)-most:]
	if _, whole, ok := strings.Cut(output, "\n"); ok {
		return whole
	}
	return output
}
