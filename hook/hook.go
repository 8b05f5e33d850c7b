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

	"github.com/tidwall/gjson"

	"ralph-loop/hook/host"
	"ralph-loop/internal/engine"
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
	h := handler{via: options.Via, host: host.Detect(nil), event: host.Event{Kind: host.Stop, Name: "Stop"}}
	answer := h.guarded(func() (host.Answer, error) {
		payload, err := readPayload(in)
		named, known := host.Named(options.Host)
		switch {
		case known:
			h.host = named
		case options.Host != "":
			err = fmt.Errorf("the hook has the unknown host %q\nUse one of %s", options.Host, strings.Join(host.Names(), ", "))
		case err == nil:
			h.host = host.Detect(payload)
		}
		if err = cmp.Or(options.Fault, err); err != nil {
			return host.Answer{}, unanswerable(payload, err, errOut)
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
	host  host.Host
	event host.Event
	via   string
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
			answer = release(fmt.Sprintf("internal error: %v\nSee `ralph-loop status`, and resume the loop", cause))
		}
	}()
	answer, err := handle()
	if err != nil {
		return release(err)
	}
	return answer
}

// unanswerable returns the cause if there is a loop that it could have cut short. Anywhere else it is
// no business of the conversation's.
func unanswerable(payload []byte, cause error, errOut io.Writer) error {
	here, _ := os.Getwd()
	head := payload[:min(len(payload), 4096)]
	for _, dir := range []string{gjson.GetBytes(head, "cwd").Str, here, os.Getenv("CLAUDE_PROJECT_DIR")} {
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
		return h.underRunner(state.At(root)), nil
	}
	if h.event.Kind == host.Command {
		return h.command()
	}
	store, s, err := h.find()
	switch {
	case h.event.Kind == host.Stop && err != nil:
		return host.Answer{}, err
	case s.Status == loop.None:
		// Only a stop reports a file that cannot be read, or every tool call would.
		return host.Answer{}, nil
	}
	if h.event.Kind != host.Stop && h.event.Command == "" {
		s = h.witness(store, s)
	}
	switch h.event.Kind {
	case host.Stop:
		return h.stop(store, s)
	case host.Tool:
		return h.tool(store, s), nil
	}
	return h.conversation(store, s)
}

// find returns the loop that the event is most likely about.
func (h *handler) find() (store *state.Store, s loop.State, err error) {
	stores := state.Around(h.event.Cwd, h.event.Project)
	if len(stores) == 0 && h.event.Kind != host.Tool {
		// If .loophaus was deleted under a running loop, only its pin is left to say so.
		if root := state.At(state.RootOf(h.event.Cwd, h.event.Project)); root.HasPin() {
			stores = append(stores, root)
		}
	}
	s.Status = loop.None
	best := 0
	for _, candidate := range stores {
		found, readErr := candidate.Peek()
		if rank := h.rank(found, readErr); rank > best {
			store, s, err, best = candidate, found, readErr, rank
		}
	}
	return store, s, err
}

func (h *handler) rank(s loop.State, err error) int {
	switch {
	case s.Status.Active() && h.owns(s) && s.Pinned:
		// A loop that the agent writes in a subfolder must not stand in for the one that the user started.
		return 7
	case s.Status.Active() && h.owns(s) && !s.Found.Fresh:
		return 6
	case s.Status.Active() && h.owns(s):
		return 5
	case err != nil:
		return 4
	case s.Status == loop.None:
		return 0
	case s.Status.Active() && s.Owner.Nobody():
		return 3
	case h.owns(s):
		return 2
	}
	return 1
}

func (h *handler) owns(s loop.State) bool {
	return s.Owner.Session == h.event.Session && !s.Owner.Runner
}

// owner is the event's conversation, as the owner of a loop.
func (h *handler) owner() loop.Owner {
	owner := loop.Owner{Session: h.event.Session, Host: h.host.Traits().Name, Turn: h.event.Turn, Engaged: true, Via: h.via}
	if h.via != "" {
		owner.Event = state.Hash(h.event.Payload)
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
	} else if !event.Estimate {
		return errors.New("its budget cannot be measured: " + err.Error())
	}
	return nil
}
