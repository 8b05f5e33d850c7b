//go:build unix

package proc

import (
	"os"
	"os/exec"
)

// PickShell names no shell, since there is only sh to choose from.
func PickShell() string { return "" }

func shellCommand(shell, line string) *exec.Cmd {
	if shell == "" {
		shell = "/bin/sh"
		if _, err := os.Stat(shell); err != nil {
			shell = "sh"
		}
	}
	cmd := exec.Command(shell, "-c", line)
	cmd.Args[0] = "sh"
	return cmd
}
