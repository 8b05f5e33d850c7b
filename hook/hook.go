// Package hook answers one event from an agent host. With no loop it prints nothing and creates nothing.
package hook

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/engine"
	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

// Options say how the hook was registered.
type Options struct {
	// Host is the name of the host, or empty to tell it from the payload.
	Host string
	// Via names the registration, so that an event which arrives through two of them counts once.
	Via string
	// Fault is a mistake in the hook's own command line.
	Fault error
}

// Run reads one event from in and answers it on out. Whatever goes wrong, it releases the agent and
// names the cause, so the caller must always exit with 0.
func Run(options Options, in io.Reader, out, errOut io.Writer) {
	h := handler{via: options.Via, host: hosts.Detect(nil), event: host.Event{Kind: host.Stop, Name: "Stop"}}
	answer := h.guarded(func() (host.Answer, error) {
		payload, err := readPayload(in)
		named, known := hosts.Named(options.Host)
		switch {
		case known:
			h.host = hosts.Caller(named, payload)
		case options.Host != "":
			cause := fmt.Errorf("the hook has the unknown host %q", options.Host)
			err = text.Hint(cause, "Use one of "+strings.Join(hosts.Names(), ", "))
		case err == nil:
			h.host = hosts.Detect(payload)
		}
		if err := cmp.Or(options.Fault, err); err != nil {
			return host.Answer{}, ifLoopNearby(payload, err, errOut)
		}
		if traits := h.host.Traits(); traits.Stamps && traits.Name != options.Host {
			// This is another host's registration, whose name may be that of the host's own, or none.
			h.via = "borrowed " + h.via
		}
		h.event = h.host.Parse(payload)
		return h.handle()
	})
	answer.Notice = text.Printable(answer.Notice)
	if text := h.host.Render(h.event, answer); len(text) > 0 {
		_, _ = out.Write(text)
	}
}

// handler is one event being answered.
type handler struct {
	host  host.Spec
	event host.Event
	via   string
	// Nearest is the loop that the event is about, and what it is to the event's session.
	engine.Nearest
}

// guarded turns an error or a panic into a release that says why.
func (h *handler) guarded(handle func() (host.Answer, error)) (answer host.Answer) {
	release := func(cause any) host.Answer {
		text := fmt.Sprintf("ralph-loop: %v", cause)
		if h.event.Kind == host.Stop {
			text += "\nThe agent is released, and this pass is not counted."
		}
		return host.Answer{Notice: text, Halt: h.event.Kind == host.Command}
	}
	defer func() {
		if cause := recover(); cause != nil {
			err := fmt.Errorf("internal error: %v", cause)
			answer = release(text.Hint(err, "See `ralph-loop status`, and resume the loop"))
		}
	}()
	answer, err := handle()
	if err != nil {
		return release(err)
	}
	return answer
}

// ifLoopNearby returns the cause if there is a loop that it could have cut short. Anywhere else it is
// no business of the conversation's, and goes to errOut.
func ifLoopNearby(payload []byte, cause error, errOut io.Writer) error {
	here, _ := os.Getwd()
	head := payload[:min(len(payload), 4096)]
	for _, dir := range []string{gjson.GetBytes(head, "cwd").Str, here, hosts.Project()} {
		if filepath.IsAbs(dir) && state.Find(dir) != nil {
			return cause
		}
	}
	_, _ = fmt.Fprintln(errOut, "ralph-loop:", cause)
	return nil
}

func (h *handler) handle() (host.Answer, error) {
	if h.event.Kind == host.Ignored {
		return host.Answer{}, nil
	}
	if !filepath.IsAbs(h.event.Cwd) {
		h.event.Cwd, _ = filepath.Abs(h.event.Cwd)
	}
	if root := engine.RunRoot(); root != "" {
		h.Store = state.At(root)
		return h.underRunner(), nil
	}
	if h.event.Kind == host.Command {
		return h.command()
	}
	h.Nearest = h.find()
	switch {
	case h.event.Kind == host.Stop && h.Recorded.OnlyInFile() && h.hiddenPins() != nil:
		return host.Answer{}, h.hiddenPins()
	case h.event.Kind == host.Stop:
		return h.stop()
	case h.Recorded.Status == loop.None:
		// Only a stop reports a file that cannot be read, or every tool call would.
		return host.Answer{}, nil
	case h.event.Command == "":
		h.NoteFirstPass(activityOf(h.event.Kind), h.host.Traits().Name)
	}
	if h.event.Kind == host.Tool {
		return h.tool(), nil
	}
	return h.conversation()
}

// hiddenPins is the error of a hook in a sandbox that hides the pins. It can neither read a loop's terms nor keep them.
func (h *handler) hiddenPins() error {
	if h.host.Sandboxed == nil || disk.Exists(state.UserFolder()) {
		return nil
	}
	if fix := h.host.Sandboxed(); fix != "" {
		return text.Error(h.host.Traits().Title+"'s sandbox hides "+state.UserFolder()+" from its hooks, "+
			"and no loop can run without it", fix)
	}
	return nil
}

// find returns the loop that the event is about.
func (h *handler) find() engine.Nearest {
	stores := state.Around(h.event.Cwd, h.event.Project)
	if len(stores) == 0 && h.event.Kind != host.Tool {
		// If .loophaus was deleted under a running loop, only its pin is left to say so.
		if root := state.At(state.RootOf(h.event.Cwd, h.event.Project)); root.HasPin() {
			stores = append(stores, root)
		}
	}
	return engine.Find(stores, loop.Asker{Session: h.event.Session, Turn: h.event.Turn}, func() time.Time {
		if h.event.Kind == host.Opened {
			// A session that is reopened has not been running all the while.
			return time.Time{}
		}
		return host.Began(h.event)
	})
}

func activityOf(kind host.Kind) loop.Activity {
	switch kind {
	case host.Prompt:
		return loop.Prompting
	case host.Tool:
		return loop.CallingATool
	case host.Interrupt, host.Closed, host.Compacted:
		return loop.LosingItsTurn
	}
	return loop.Idle
}

// owner is the event's conversation, as the owner of a loop.
func (h *handler) owner() loop.Owner {
	owner := loop.Owner{Session: h.event.Session, Host: h.host.Traits().Name, Turn: h.event.Turn, Engaged: true}
	if h.via != "" || h.host.Traits().Stamps {
		owner.Via, owner.Event = h.via, state.Hash(h.event.Payload)
	}
	return owner
}

// meter adds what the conversation has used since the last look. Only a budget makes a failure matter.
func (h *handler) meter(s *loop.State) error {
	if !s.Terms.Budget.Metered() && !s.Terms.HasEvidence() {
		return nil
	}
	event := h.event
	event.Estimate = !s.Terms.Budget.Metered()
	used, cursor, err := h.host.Meter(event, s.Meter.Cursor, cmp.Or(s.Meter.From, s.Clock.Started))
	if err == nil {
		s.Meter.Used, s.Meter.Cursor = s.Meter.Used.Plus(used), cursor
		if reason := s.Terms.Budget.Unpriced(used); reason != "" {
			return errors.New(reason)
		}
	} else if !event.Estimate {
		return errors.New("its budget cannot be measured: " + err.Error())
	}
	return nil
}
