package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/proc"
)

// Exit statuses of an agent command that mean more than failure.
const (
	exitTryAgain      = 75
	exitNotExecutable = 126
	exitNotFound      = 127
)

const timerStep = 50 * time.Millisecond

// running is a pass under way. The lock guards everything below it.
type running struct {
	host.Request
	reader host.Reader
	began  time.Time

	sync.Mutex
	host.Report
	shown          host.Progress
	reply, stderr  host.Ends
	worked, silent time.Duration
	linger         linger
	// dismissed means that we ended a host that stayed after its answer.
	dismissed bool
	// answerDue is set for an ACP agent. Until it Began, it must answer before it has worked so long.
	answerDue time.Duration
	// askedList is the file of the shell calls that the hook was asked about, and asked counts those that it
	// had let through at the last look.
	askedList string
	asked     int
}

// Run runs a pass to its end, or to ctx's. Either way no process of it is left.
func (a *Agent) Run(ctx context.Context, pass host.Request) host.Result {
	r := &running{Request: pass, reply: host.Ends{Keep: host.ReplyEdge}, stderr: host.Ends{Keep: 4 << 10}}
	r.Report.Conversation, r.began = pass.Conversation, time.Now()
	words := &host.Stream{Line: r.said}
	defer words.Flush()
	if pass.Listen != nil {
		r.Words = words
	}
	if a.program.ACP != "" {
		return a.converse(ctx, r)
	}
	cmd := proc.InShell(pass.Shell, a.program.Command)
	events, diagnostics := &host.Stream{Line: r.event}, &host.Stream{Line: r.diagnostic}
	cmd.Stdout, cmd.Stderr = &listener{r, &r.reply}, &listener{r, &r.stderr}
	if pass.Listen != nil {
		cmd.Stdout = &listener{r, io.MultiWriter(&r.reply, words)}
	}
	if a.headless != nil {
		args, err := a.hostArgs(pass)
		if err != nil {
			return host.Result{Failure: host.NewFailure(host.NoStart, loop.AsReason(err))}
		}
		defer a.placeholders(pass.Dir)()
		r.reader, pass.Prompt = a.headless.Reader(&r.Report), a.headless.Prompt(pass)
		pass.Conversation = r.Report.Conversation
		cmd = exec.Command(a.program.Host, a.headless.Arguments(pass, slices.Concat(a.guard.Args, args))...)
		cmd.Stdout, cmd.Stderr = &listener{r, events}, &listener{r, io.MultiWriter(diagnostics, &r.stderr)}
	}
	hookEnv, failure := a.guardPass(r)
	if failure != nil {
		return host.Result{Failure: failure}
	}
	a.place(cmd, pass)
	cmd.Env = append(cmd.Env, hookEnv...)
	cmd.Stdin = strings.NewReader(pass.Prompt)

	timed, stop := context.WithCancel(ctx)
	expired := make(chan *host.Failure, 1)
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
	case r.dismissed:
		r.conclude(0, err)
	case errors.Is(err, timed.Err()):
		r.Message, r.Failure = "", timeout
	default:
		r.Message, r.Failure = "", host.NewFailure(host.NoStart, err.Error())
	}
	r.endGuard()
	return r.Result
}

// place gives a command the folder and the environment of a pass.
func (a *Agent) place(cmd *exec.Cmd, pass host.Request) {
	cmd.Dir, cmd.Env = pass.Dir, append(Environment(a.guard.Root, pass.Dir, pass.Item), a.guard.Env...)
	if pass.Worker > 0 {
		cmd.Env = append(cmd.Env, host.WorkerVariable+"="+strconv.Itoa(pass.Worker))
	}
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
		r.reader.Event(gjson.ParseBytes(line))
		r.checkAsked()
		if !r.Answered {
			r.linger = linger{}
		}
		r.show()
	}
}

func (r *running) said(line []byte) { r.Listen(string(line)) }

func (r *running) diagnostic(line []byte) {
	r.reader.Diagnostic(string(line))
	r.show()
}

func (r *running) show() {
	now := host.Progress{Tool: r.Tool, Usage: r.Usage, Retry: cmp.Or(r.Retry, r.linger.wait)}
	if now != r.shown && r.Watch != nil {
		r.shown = now
		r.Watch(now)
	}
}

// time returns the limit that ran out, or nil when ctx ends first or the host is dismissed.
func (r *running) time(ctx context.Context) *host.Failure {
	ticker := time.NewTicker(timerStep)
	defer ticker.Stop()
	for last := proc.Now(); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
			now := proc.Now()
			if expired := r.advance(now.Sub(last)); expired != nil || r.dismissed {
				return expired
			}
			last = now
		}
	}
}

func (r *running) advance(step time.Duration) *host.Failure {
	r.Lock()
	defer r.Unlock()
	if r.Unguarded != "" {
		return host.NewFailure(host.Unguarded, r.Unguarded)
	}
	if r.Retry != nil {
		r.Waited += step
		if !r.Retry.Temporary() || r.Waited+max(time.Until(r.Retry.Reset), 0) > r.MaxWait {
			return r.Retry
		}
		return nil
	}
	r.worked, r.silent, r.Waited = r.worked+step, r.silent+step, 0
	switch {
	case r.Answered:
		r.dismissed = !r.lingers(step)
	case r.answerDue > 0 && !r.Began && r.worked >= r.answerDue:
		return host.NewFailure(host.NoStart, "")
	case r.overtime():
		return host.NewFailure(host.Overtime, "still running after "+loop.ShortDuration(r.Timeout))
	case r.idle():
		return host.NewFailure(host.Idle, "no output for "+loop.ShortDuration(r.IdleTimeout))
	}
	return nil
}

func (r *running) overtime() bool { return r.Timeout > 0 && r.worked >= r.Timeout }
func (r *running) idle() bool     { return r.IdleTimeout > 0 && r.silent >= r.IdleTimeout }

// conclude judges a pass whose process ended by itself, or after its answer.
func (r *running) conclude(status int, ending error) {
	kind := host.Crash
	if r.reader != nil {
		r.reader.Exited(status)
		if !r.Began {
			kind = host.NoStart
		}
	} else {
		r.Message, r.Ended = r.reply.String(), status == 0
		switch status {
		case exitTryAgain:
			kind = host.Outage
		case exitNotExecutable, exitNotFound:
			kind = host.NoStart
		}
	}
	if r.Failure == nil && !r.Ended {
		detail := ending.Error()
		if said := lastLines(cmp.Or(strings.TrimSpace(r.stderr.String()), r.reply.String())); said != "" {
			detail += ": " + said
		}
		r.Failure = host.NewFailure(kind, detail)
	}
	if r.Failure != nil {
		r.Message = ""
		r.Failure.Detail = cmp.Or(r.Failure.Detail, host.NewFailure(kind, lastLines(r.stderr.String())).Detail)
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
