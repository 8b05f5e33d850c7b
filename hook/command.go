package hook

import (
	"errors"
	"strings"
	"time"

	"ralph-loop/internal/config"
	"ralph-loop/internal/engine"
	"ralph-loop/internal/history"
	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/report"
	"ralph-loop/internal/runner"
	"ralph-loop/plugin"
)

// command answers one of our commands, as the user typed it in the host.
func (h *handler) command() (host.Answer, error) {
	traits := h.host.Traits()
	caller := engine.Caller{Dir: h.event.Cwd, Project: h.event.Project, Owner: h.owner(), Traits: &traits}
	switch h.event.Command {
	case host.PlanCommand:
		return host.Answer{Context: plugin.PlanPrompt() + "\n\nThe goal or file: " + h.event.Args}, nil
	case host.CancelCommand:
		notice, err := runner.Cancel(caller)
		return host.Answer{Notice: notice, Halt: true}, err
	}

	request, err := config.Typed(h.event.Args)
	switch {
	case err != nil:
		// The lines that it offers to type must have this host's way of starting a command.
		typed := host.LoopCommand + " "
		return host.Answer{}, errors.New(strings.ReplaceAll(err.Error(), "/"+typed, traits.Sigil+typed))
	case request.Help:
		return host.Answer{Notice: typedHelp(traits.Sigil), Halt: true}, nil
	case request.Status:
		return h.status(caller)
	case h.event.OneShot && request.Resume:
		return host.Answer{}, cannotLoop(traits.Title, "--resume")
	case h.event.OneShot:
		return host.Answer{}, cannotLoop(traits.Title, `"task"`)
	}

	if err := h.hiddenPins(); err != nil {
		return host.Answer{}, err
	}
	if request, err = engine.WithSettings(caller, request); err != nil {
		return host.Answer{}, err
	}
	if err := request.Lacks(); err != nil {
		return host.Answer{}, err
	}
	// Without a cursor, the first look at the usage goes by the time instead.
	_, caller.Cursor, _ = h.host.Meter(h.event, "", time.Now())
	ctx, stop := untilSignalled()
	defer stop()
	started, err := engine.Begin(ctx, caller, request)
	if errors.Is(err, engine.ErrDuplicate) {
		return host.Answer{}, nil
	}
	if traits.PassLabel != "" && !request.Resume {
		started.Notice += "\n" + traits.Title + ` labels each new pass "` + traits.PassLabel +
			`". That is the loop working.`
	}
	return host.Answer{Notice: started.Notice, Context: started.Prompt}, err
}

func (h *handler) status(caller engine.Caller) (host.Answer, error) {
	store := caller.Store()
	s, err := store.Read()
	if err != nil {
		return host.Answer{}, err
	}
	notice := strings.TrimSpace(report.Status(history.View(store, s), time.Now()))
	if s.Status.Active() && s.Owner.Is(h.event.Session) && s.Owner.Turn != h.event.Turn {
		notice += "\nIf its last pass was interrupted, " + hosts.ResumeCommand(s) + " carries on."
	}
	return host.Answer{Notice: history.WithWorktrees(store, notice), Halt: true}, nil
}

func typedHelp(sigil string) string {
	command := sigil + host.LoopCommand
	return "Sends the agent back to work until the task is done.\n\n" +
		"  " + command + " \"Make the tests pass\" --verify \"npm test\" --max-iterations=20\n" +
		"  " + command + " --resume\n" +
		"  " + sigil + host.CancelCommand + "\n\n" +
		config.Usage() + "\n\n" +
		"Flags go before or after the task. `ralph-loop help start` lists them all."
}
