package main

import (
	"context"
	"flag"
	"os"
	"os/signal"
	"syscall"
	"time"

	"ralph-loop/internal/engine"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/report"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

const (
	watchInterval = 250 * time.Millisecond
	// watchedPasses is as many as a sparkline has room for.
	watchedPasses = 60
)

func status(argv []string) error {
	var asJSON, line, watching bool
	if _, err := parseFlags(argv, 0, func(flags *flag.FlagSet) {
		flags.BoolVar(&asJSON, "json", false, "")
		flags.BoolVar(&line, "line", false, "")
		flags.BoolVar(&watching, "watch", false, "")
	}); err != nil {
		return err
	}
	if asJSON && line || asJSON && watching || line && watching {
		return misuse("--json, --line and --watch do not go together", "Give one of them")
	}
	store, s, err := currentLoop()
	switch {
	case line && err != nil:
		return say("ralph: state unreadable")
	case err != nil:
		return err
	case line && s.Status == loop.None:
		return nil
	case line:
		return say(report.Line(engine.Glance(s)))
	case asJSON:
		return printJSON(engine.View(store, s))
	case watching && s.Status != loop.None:
		return watch(store, s)
	}
	return say(text.Printable(engine.WithWorktrees(store, report.Status(engine.View(store, s), time.Now()))))
}

func currentLoop() (*state.Store, loop.State, error) {
	store := caller().Store()
	s, err := store.Read()
	return store, s, err
}

// watch shows a loop until it stops. Off a terminal, it prints a line for each pass.
func watch(store *state.Store, s loop.State) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	screen := report.NewScreen(os.Stdout)
	for shown := -1; ; {
		view := engine.View(store, s)
		if !screen.Terminal() && shown != s.Pass && s.Status.Active() {
			shown = s.Pass
			screen.Print(report.Line(view))
		}
		screen.Draw(view, store.Recent(s, watchedPasses), report.Live{Now: time.Now()})
		if !s.Status.Active() {
			screen.Close()
			if s.Status == loop.None {
				return say("ralph-loop: the loop's state file is gone.")
			}
			return say(text.Printable(engine.EndMessage(s)))
		}
		select {
		case <-ctx.Done():
			screen.Close()
			return nil
		case <-time.After(watchInterval):
		}
		// A file that is being written by hand may be unreadable for a moment.
		if now, err := store.Read(); err == nil {
			s = now
		}
	}
}
