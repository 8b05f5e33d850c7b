package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/urfave/cli/v3"

	"ralph-loop/internal/engine"
	"ralph-loop/internal/history"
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

const statusHelp = `Shows the loop of the project that you are in.

Examples:
  ralph-loop status
  ralph-loop status --json | jq .verified`

func statusCommand() *cli.Command {
	var v statusView
	loopID := loopFlag()
	return &cli.Command{
		Name: "status", Category: running, Usage: "show where the loop stands",
		ArgsUsage: "[--json | --line | --watch] [--loop ID]", Description: statusHelp,
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "json", Destination: &v.asJSON, Usage: "one object, for programs"},
			&cli.BoolFlag{Name: "line", Destination: &v.line,
				Usage: "one short line, or nothing without a loop, for a status line or a prompt"},
			&cli.BoolFlag{Name: "watch", Destination: &v.watching, Usage: "a live view, until the loop stops"},
			loopID,
		},
		Action: noWords(func() error { return v.pickAndShow(loopID.Get().(string)) }),
	}
}

type statusView struct{ asJSON, line, watching bool }

func (v statusView) pickAndShow(loopID string) error {
	if v.asJSON && v.line || v.asJSON && v.watching || v.line && v.watching {
		return misuse("--json, --line and --watch do not go together", "Give one of them")
	}
	c, err := caller().Pick(loopID)
	// A status line cannot ask which loop, so it shows one of them.
	if err != nil && (!v.line || loopID != "") {
		return err
	}
	return v.show(c)
}

func (v statusView) show(c engine.Caller) error {
	store := c.Store()
	s, err := store.Read()
	switch {
	case v.line && err != nil:
		return say("ralph: state unreadable")
	case err != nil:
		return err
	case v.line && s.Status == loop.None:
		return nil
	case v.line:
		return say(report.Line(history.Glance(s)))
	case v.asJSON:
		return printJSON(history.View(store, s))
	case v.watching && s.Status != loop.None:
		return watch(store, s)
	}
	return say(text.Printable(history.WithWorktrees(store, report.Status(history.View(store, s), time.Now()))))
}

// watch shows a loop until it stops. Off a terminal, it prints a line for each pass.
func watch(store *state.Store, s loop.State) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	screen := report.NewScreen(os.Stdout)
	for shown := -1; ; {
		view := history.View(store, s)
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
