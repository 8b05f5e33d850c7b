package review

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"ralph-loop/internal/agent"
	"ralph-loop/internal/disk"
	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/shell"
	"ralph-loop/internal/text"
)

// shellWords may start a command line, and are not programs.
const shellWords = ". : alias break case cd command continue echo eval exec exit export false for hash if kill " +
	"printf pwd read readonly return set shift source test times trap true type ulimit umask unset until wait while"

// Installed finds a reviewer that is missing, or that could not be confined, without running it.
func Installed(reviewer loop.Reviewer, root string, worker host.Route) error {
	if reviewer.Command == "" {
		trial := host.Confinement{Guard: host.Guard{Root: root}, Worker: worker, Trial: true}
		a, err := agent.OpenReviewer(context.Background(), reviewer, &trial)
		return errors.Join(err, a.Close())
	}
	program := firstProgram(reviewer.Command)
	if program == "" {
		return nil
	}
	path, problem := program, " is not on PATH"
	if strings.Contains(program, "/") {
		problem = " is missing or not executable"
		path, _ = filepath.Abs(disk.Resolve(root, program))
	}
	if _, err := exec.LookPath(path); err != nil {
		return text.Error("the reviewer "+text.Visible(program)+problem, "Install it, or correct --review-cmd")
	}
	return nil
}

// firstProgram is the word that a line starts with, or "" unless the shell would certainly look it up as it is.
func firstProgram(line string) string {
	words := strings.Fields(line)
	// On Windows the shell may be sh or cmd.exe, and neither finds programs as Go does.
	if len(words) == 0 || runtime.GOOS == "windows" || strings.Contains(line, "||") || strings.Contains(line, "()") {
		return ""
	}
	if strings.ContainsAny(words[0], "\"'`\\$~*?[]{}()<>|&;=!#") || shell.Among(words[0], shellWords) {
		return ""
	}
	return words[0]
}
