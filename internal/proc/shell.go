package proc

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
)

// Cmd is PickShell's name for the shell that every Windows has.
const Cmd = "cmd.exe"

// Shell returns a command that runs line in the shell that this process would pick.
func Shell(line string) *exec.Cmd { return InShell("", line) }

// InShell returns a command that runs line in a shell that PickShell once named, or as Shell does if that is empty.
// If the shell is gone, the command fails to start: another would misread the line.
func InShell(shell, line string) *exec.Cmd {
	cmd := shellCommand(shell, line)
	if ShellIsGone(shell) {
		cmd.Err = errors.New("the loop's shell " + shell + " is gone; put it back, or resume where sh is on PATH")
	}
	return cmd
}

// ShellIsGone reports whether a shell that PickShell once named has been removed.
func ShellIsGone(shell string) bool {
	if shell == "" || shell == Cmd {
		return false
	}
	_, err := os.Stat(shell)
	return errors.Is(err, fs.ErrNotExist)
}
