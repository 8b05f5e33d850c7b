package criteria

import (
	"cmp"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/proc"
	"ralph-loop/internal/project"
)

// detectable lists what may follow "Detect:".
const detectable = "test, build, lint, " + probeComments + ", " + probeCI + ", " + probeApproval

// resolve fills in the commands that are to be detected. Its notes say what no command stands behind.
func resolve(items []*item, root string) (list []loop.Criterion, notes []string) {
	p := project.Open(root)
	var untested []string
	for _, item := range items {
		criterion, reason := item.Criterion, "it has no command"
		switch kind := item.detect; {
		case strings.HasPrefix(kind, "review-"):
			criterion.Command, criterion.PendingExit = probeCommand(kind)
			reason = "gh is not installed"
		case kind != "":
			d := p.Detect(kind)
			criterion.Command, criterion.PendingExit = d.Command(), 0
			reason = cmp.Or(strings.Join(d.Problems, "; "), "no "+kind+" command was detected")
			if criterion.Command != "" && len(d.Problems) > 0 {
				notes = append(notes, fmt.Sprintf("%q is checked only in part: %s.", criterion.Name, reason))
			}
			if kind == "test" {
				untested = p.Untested()
			}
		}
		if criterion.Command == "" {
			notes = append(notes, fmt.Sprintf("%q rests on the agent's assessment: %s.", criterion.Name, reason))
		}
		list = append(list, criterion)
	}
	return list, append(notes, untested...)
}

// probeCommand is empty without gh.
func probeCommand(kind string) (command string, pendingExit int) {
	if _, err := exec.LookPath("gh"); err != nil {
		return "", 0
	}
	binary := `"$RALPH_LOOP_BIN"`
	if proc.PickShell() == proc.Cmd {
		binary = `"%RALPH_LOOP_BIN%"`
	}
	if kind == probeCI {
		pendingExit = exitPending
	}
	return binary + " probe " + kind, pendingExit
}

func isOneOf(word string, choices ...string) bool { return slices.Contains(choices, word) }
