package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"ralph-loop/internal/engine"
	"ralph-loop/internal/text"
)

// allow asks about the settings file and about the loop apart, so that a no to one does not hold up the other.
// It picks its own loop, since the file can be approved however many are running.
func allow(argv []string) error {
	var yes bool
	rest, noLoop := pickLoop(argv)
	if noLoop != nil && !slices.Equal(rest, argv) {
		return noLoop
	}
	if _, err := parseFlags(rest, 0, oneSwitch("yes", &yes)); err != nil {
		return err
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
	ofFile, fileErr := engine.AllowSettings(caller(), ask)
	if len(ofFile) > 0 {
		fmt.Println("Approved, for new loops.")
	}
	if noLoop != nil && len(ofFile) > 0 {
		return nil
	} else if noLoop != nil {
		return cmp.Or(fileErr, noLoop)
	}
	ofLoop, err := engine.Allow(caller(), ask)
	switch {
	case err != nil:
		return err
	case len(ofLoop) > 0:
		fmt.Println("Approved.")
		if kept := engine.LeaveWorktree(caller().Store()); kept != "" {
			fmt.Println(kept)
		}
	case len(ofFile) == 0 && fileErr == nil:
		fmt.Println("Nothing waits for approval.")
	}
	return fileErr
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
