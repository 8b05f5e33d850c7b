package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/urfave/cli/v3"

	"ralph-loop/internal/engine"
	"ralph-loop/internal/text"
	"ralph-loop/internal/worktree"
)

const allowHelp = `Shows what waits for approval, and approves exactly that: a new or changed .ralph-loop.toml,
and a loop's commands and changed terms. When none of that waits, or for the FILEs that you name,
it commits the files that were left out for holding a secret. It is refused in an agent's shell.

Examples:
  ralph-loop allow
  ralph-loop allow testdata/tls.key`

func allowCommand() *cli.Command {
	var yes bool
	loop := loopFlag()
	return &cli.Command{
		Name: "allow", Category: running, Usage: "approve settings, commands and changed terms that wait",
		ArgsUsage: "[FILE...] [--yes] [--loop ID]", Description: allowHelp,
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "yes", Destination: &yes,
				Usage: "approve without asking, as you must with no terminal"},
			loop,
		},
		Action: func(_ context.Context, cmd *cli.Command) error {
			return allow(loop.Get().(string), yes, cmd.Args().Slice())
		},
	}
}

// allow asks about the settings file and about the loop apart, so that a no to one does not hold up the other.
// It picks its own loop, since the file can be approved however many are running.
func allow(loopID string, yes bool, files []string) error {
	c, noLoop := caller().Pick(loopID)
	if noLoop != nil && (loopID != "" || len(files) > 0) {
		return noLoop
	}
	ask := func(waiting []string) error {
		fmt.Println("Waiting for approval:")
		for _, line := range waiting {
			fmt.Println("  " + text.Visible(line))
		}
		if yes {
			return nil
		}
		return confirm()
	}
	if len(files) > 0 {
		for i, file := range files {
			files[i] = path.Clean(filepath.ToSlash(file))
		}
		approved, err := engine.AllowCredentials(c, files, ask)
		reportApproval(c, approved, err)
		return err
	}
	ofFile, fileErr := engine.AllowSettings(c, ask)
	if len(ofFile) > 0 {
		fmt.Println("Approved, for new loops.")
	}
	if noLoop != nil && len(ofFile) > 0 {
		return nil
	} else if noLoop != nil {
		return cmp.Or(fileErr, noLoop)
	}
	ofLoop, err := engine.Allow(c, ask)
	if err == nil && fileErr == nil && len(ofFile)+len(ofLoop) == 0 {
		// No secret is let in by a yes that was meant for something else.
		ofLoop, err = engine.AllowCredentials(c, nil, ask)
	}
	if err == nil && fileErr == nil && len(ofFile)+len(ofLoop) == 0 {
		fmt.Println("Nothing waits for approval.")
	}
	reportApproval(c, ofLoop, err)
	return cmp.Or(err, fileErr)
}

func reportApproval(c engine.Caller, approved []string, err error) {
	if err != nil || len(approved) == 0 {
		return
	}
	fmt.Println("Approved.")
	if kept := worktree.Leave(c.Store()); kept != "" {
		fmt.Println(kept)
	}
}

func confirm() error {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return text.Error("nothing is approved, because there is no terminal to ask in",
			"Run it in a terminal, or add --yes")
	}
	fmt.Print("Commands run outside the agent's sandbox. Approve all of this? [y/N] ")
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	if !slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))) {
		return errors.New("nothing is approved")
	}
	return nil
}
